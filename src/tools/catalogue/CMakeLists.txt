labport_library(catalogue_tools USES catalogue project runtime workspace)
