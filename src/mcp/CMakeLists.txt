labport_library(mcp USES net base NEEDS jwt-cpp::jwt-cpp)
