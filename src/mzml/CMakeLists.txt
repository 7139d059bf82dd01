labport_library(mzml HOT USES base
  NEEDS EXPAT::EXPAT libdeflate::libdeflate_shared zstd::libzstd_shared deps::isal)
target_link_libraries(labport_mzml PUBLIC pugixml::pugixml)
