labport_library(catalogue HOT USES cache net tables NEEDS ICU::uc)
