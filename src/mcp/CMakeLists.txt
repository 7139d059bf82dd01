labport_library(mcp USES base)
