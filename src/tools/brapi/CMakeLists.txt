labport_library(brapi_tools USES brapi mcp workspace)
