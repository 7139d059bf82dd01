# The program, its manual and, unless a package manager supplies them, its libraries.
option(LABPORT_BUNDLE "Install the environment's libraries and their licences too" ON)

install(TARGETS labport RUNTIME DESTINATION bin)
install(FILES README.md CHANGELOG.md .env.example DESTINATION share/doc/labport)
install(DIRECTORY docs DESTINATION share/doc/labport)
install(FILES LICENSE DESTINATION share/doc/labport)

set_target_properties(labport_telemetry PROPERTIES INSTALL_RPATH "$ORIGIN")

if(LABPORT_BUNDLE)
  set_target_properties(labport PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/labport")
  install(TARGETS labport_telemetry LIBRARY DESTINATION lib/labport)
  cmake_path(GET duckdb_INCLUDE_DIR PARENT_PATH environment)
  install(CODE "
    set(environment [[${environment}]])
    set(program [[$<TARGET_FILE:labport>]])
    set(telemetry [[$<TARGET_FILE:labport_telemetry>]])
    set(CMAKE_OBJDUMP [[${CMAKE_OBJDUMP}]])")
  install(SCRIPT cmake/Bundle.cmake)
else()
  set_target_properties(labport PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
  install(TARGETS labport_telemetry LIBRARY DESTINATION lib)
endif()
