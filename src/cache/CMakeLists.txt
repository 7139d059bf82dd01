labport_library(cache HOT USES base NEEDS deps::xxhash)
