labport_library(workspace_tools USES mzml runtime workspace)
