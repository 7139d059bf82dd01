labport_library(tables HOT USES db NEEDS deps::zip deps::isal simdutf::simdutf EXPAT::EXPAT
  pugixml::pugixml)
