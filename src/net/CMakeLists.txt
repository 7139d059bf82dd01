labport_library(net USES base NEEDS CURL::libcurl)
