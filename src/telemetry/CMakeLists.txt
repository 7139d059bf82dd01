# A module that links none of our libraries. The program loads it only when telemetry is on.
add_library(labport_telemetry MODULE module.cpp)
target_link_libraries(labport_telemetry PRIVATE labport_options
  opentelemetry-cpp::otlp_http_exporter opentelemetry-cpp::otlp_http_metric_exporter
  opentelemetry-cpp::trace opentelemetry-cpp::metrics)
set_target_properties(labport_telemetry PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} CXX_VISIBILITY_PRESET hidden)
