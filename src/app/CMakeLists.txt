labport_library(app USES chat analysis_tools brapi_tools catalogue_tools job_tools mzml_tools workspace_tools mcp web
  NEEDS CLI11::CLI11 tomlplusplus::tomlplusplus)

add_executable(labport main.cpp)
target_link_libraries(labport PRIVATE labport_app)
add_dependencies(labport labport_telemetry)
