labport_library(catalogue HOT USES net tables NEEDS ICU::uc)
