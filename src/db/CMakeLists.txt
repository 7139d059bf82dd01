labport_library(db HOT USES base)
target_include_directories(labport_db SYSTEM PRIVATE ${duckdb_INCLUDE_DIR})
