labport_library(base HOT NEEDS OpenSSL::Crypto simdutf::simdutf deps::iconv deps::xxhash
  ${CMAKE_DL_LIBS})
