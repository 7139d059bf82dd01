find_package(Boost 1.87 CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(CURL 8.7 REQUIRED)
find_package(Eigen3 5 CONFIG REQUIRED)
find_package(EXPAT REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(jwt-cpp CONFIG REQUIRED)
find_package(libdeflate CONFIG REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(opentelemetry-cpp CONFIG REQUIRED COMPONENTS exporters_otlp_http)
find_package(pugixml CONFIG REQUIRED)
find_package(simdutf CONFIG REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus CONFIG REQUIRED)
find_package(zstd CONFIG REQUIRED)

# Makes the target `deps::NAME` for a library that ships no CMake package.
function(labport_find_plain name header)
  find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
  find_library(${name}_LIBRARY ${name} REQUIRED)
  add_library(deps::${name} UNKNOWN IMPORTED)
  set_target_properties(deps::${name} PROPERTIES
    IMPORTED_LOCATION ${${name}_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
endfunction()

labport_find_plain(iconv iconv.h)
labport_find_plain(isal isa-l/igzip_lib.h)
labport_find_plain(plutovg plutovg/plutovg.h)
labport_find_plain(xxhash xxhash.h)
labport_find_plain(zip zip.h)

# Only DuckDB's header: src/db loads the library when it is first needed.
find_path(duckdb_INCLUDE_DIR duckdb.h REQUIRED)
find_file(LABPORT_PLOT_FONT Ubuntu-R.ttf PATH_SUFFIXES fonts ../fonts REQUIRED)
