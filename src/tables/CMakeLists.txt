labport_library(tables HOT USES db NEEDS deps::zip pugixml::pugixml)
