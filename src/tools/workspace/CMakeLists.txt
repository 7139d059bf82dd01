labport_library(workspace_tools USES catalogue mcp mzml workspace)
