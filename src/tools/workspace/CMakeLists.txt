labport_library(workspace_tools USES mcp mzml workspace)
