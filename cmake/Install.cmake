# The program, its manual and, unless a package manager supplies them, its libraries.
option(LABPORT_BUNDLE "Install the environment's libraries and their licences too" ON)

install(FILES README.md CHANGELOG.md .env.example DESTINATION share/doc/labport)
install(DIRECTORY docs DESTINATION share/doc/labport)
install(FILES LICENSE DESTINATION share/doc/labport)

if(LABPORT_BUNDLE)
  cmake_path(GET duckdb_INCLUDE_DIR PARENT_PATH environment)
  # Bundle.cmake sets the installed library paths. If CMake were to change them, it would pad those
  # of the build with an empty entry, which makes the loader search the working directory.
  set_target_properties(labport labport_telemetry PROPERTIES
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "${environment}/lib;$ORIGIN")
  install(TARGETS labport labport_telemetry RUNTIME DESTINATION bin LIBRARY DESTINATION lib/labport)
  install(CODE "
    set(environment [[${environment}]])
    set(program [[$<TARGET_FILE:labport>]])
    set(telemetry [[$<TARGET_FILE:labport_telemetry>]])
    set(CMAKE_OBJDUMP [[${CMAKE_OBJDUMP}]])")
  install(SCRIPT cmake/Bundle.cmake)
else()
  set_target_properties(labport PROPERTIES BUILD_RPATH "$ORIGIN" INSTALL_RPATH "$ORIGIN/../lib")
  set_target_properties(labport_telemetry PROPERTIES INSTALL_RPATH "$ORIGIN")
  install(TARGETS labport labport_telemetry RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
endif()
