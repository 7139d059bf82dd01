labport_library(chat USES runtime project net)
