labport_library(brapi HOT USES net NEEDS ICU::uc)
