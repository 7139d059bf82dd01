labport_library(analysis_tools USES runtime workspace)
