labport_library(workspace HOT USES tables NEEDS deps::plutovg)
set_source_files_properties(plot/canvas.cpp PROPERTIES
  COMPILE_DEFINITIONS LABPORT_PLOT_FONT="${LABPORT_PLOT_FONT}"
  SKIP_PRECOMPILE_HEADERS ON)
