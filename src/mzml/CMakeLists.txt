labport_library(mzml HOT USES base cache
  NEEDS EXPAT::EXPAT libdeflate::libdeflate_shared zstd::libzstd_shared deps::isal)
target_link_libraries(labport_mzml PUBLIC pugixml::pugixml)
# In so large a unit, GCC would run out of its allowance for inlining before the scanner's loops.
target_compile_options(labport_mzml PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=100>)
