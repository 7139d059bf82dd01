labport_library(db HOT USES base NEEDS ${CMAKE_DL_LIBS})
target_include_directories(labport_db SYSTEM PRIVATE ${duckdb_INCLUDE_DIR})
