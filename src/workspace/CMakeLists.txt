labport_library(workspace HOT USES project plot stats tables NEEDS deps::xxhash)
