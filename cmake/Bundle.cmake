# Runs at install time. Copies each library that `program` takes from the conda `environment`, and
# the licences of their packages. Only the C library is left to the system.

if(POLICY CMP0207)
  cmake_policy(SET CMP0207 NEW)  # Otherwise a doubled slash in a search path gets a warning.
endif()

# DuckDB and the `telemetry` module are loaded on demand, so the program does not name them.
set(duckdb ${environment}/lib/libduckdb.so)
set(CMAKE_GET_RUNTIME_DEPENDENCIES_PLATFORM linux+elf)
set(CMAKE_GET_RUNTIME_DEPENDENCIES_TOOL objdump)
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${program} MODULES ${duckdb} ${telemetry}
  RESOLVED_DEPENDENCIES_VAR libraries
  PRE_EXCLUDE_REGEXES "^(ld-linux|lib(c|m|dl|rt|pthread|resolv|util)\\.so)")

set(to ${CMAKE_INSTALL_PREFIX}/lib/labport)
set(notices ${CMAKE_INSTALL_PREFIX}/share/doc/labport/licences)
file(MAKE_DIRECTORY ${to} ${notices})
file(RPATH_SET FILE ${CMAKE_INSTALL_PREFIX}/bin/labport NEW_RPATH "$ORIGIN/../lib/labport")
file(RPATH_SET FILE ${to}/liblabport_telemetry.so NEW_RPATH "$ORIGIN")
set(shipped "")
foreach(library IN LISTS libraries duckdb)
  cmake_path(GET library FILENAME name)
  file(REAL_PATH ${library} real)
  # A running labport keeps the old file.
  file(REMOVE ${to}/${name})
  file(COPY_FILE ${real} ${to}/${name})
  cmake_path(GET real FILENAME real_name)
  list(APPEND shipped "\"lib/${real_name}\"")
endforeach()

# These are compiled into the program or its libraries.
set(built_in cli11 eigen font-ttf-ubuntu jwt-cpp libboost-headers libopentelemetry-cpp-headers
  nlohmann_json tomlplusplus)
set(listing "")
file(GLOB records ${environment}/conda-meta/*.json)
foreach(record IN LISTS records)
  file(READ ${record} text)
  string(JSON package GET "${text}" name)
  set(used FALSE)
  foreach(file IN LISTS shipped)
    string(FIND "${text}" ${file} at)
    if(at GREATER -1 OR package IN_LIST built_in)
      set(used TRUE)
    endif()
  endforeach()
  if(NOT used)
    continue()
  endif()
  string(JSON version GET "${text}" version)
  string(JSON licence GET "${text}" license)
  string(JSON unpacked GET "${text}" link source)
  string(APPEND listing "${package} ${version}: ${licence}\n")
  if(NOT EXISTS ${unpacked}/info)
    message(FATAL_ERROR "The licence of ${package} has left the package cache. "
      "Delete .toolchain/build, and run make again.")
  elseif(EXISTS ${unpacked}/info/licenses)
    file(COPY ${unpacked}/info/licenses/ DESTINATION ${notices}/${package})
  endif()
endforeach()
file(GLOB gcc_notices ${environment}/share/licenses/lib*)
file(COPY ${gcc_notices} DESTINATION ${notices})
file(WRITE ${notices}/PACKAGES.txt
  "These conda-forge packages are in lib/labport or built into the program, unchanged.\n"
  "Each one's source is named in its conda-forge feedstock.\n\n${listing}")
