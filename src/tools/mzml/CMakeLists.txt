labport_library(mzml_tools USES mcp mzml)
