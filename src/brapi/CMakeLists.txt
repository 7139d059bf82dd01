labport_library(brapi HOT USES net project NEEDS ICU::uc)
