labport_library(project USES base NEEDS SQLite3::SQLite3)
