labport_library(mcp HOT USES net base NEEDS jwt-cpp::jwt-cpp)
