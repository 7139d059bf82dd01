labport_library(web USES mcp chat NEEDS libdeflate::libdeflate_shared)

# The page is built with the Node of the build environment, into the one file that is embedded.
find_program(LABPORT_NPM npm REQUIRED)
set(ui ${PROJECT_SOURCE_DIR}/ui)
set(pack ${PROJECT_BINARY_DIR}/page.pack)
file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS ${ui}/src/*)
list(FILTER page_sources EXCLUDE REGEX "\\.(test|generated)\\.ts$")
add_custom_command(OUTPUT ${pack}
  COMMAND ${CMAKE_COMMAND} -E env LABPORT_PAGE_PACK=${pack}
          ${LABPORT_NPM} run --silent build -- --logLevel warn
  DEPENDS ${page_sources} ${ui}/index.html ${ui}/vite.config.ts ${ui}/scripts/pack-page.ts
          ${ui}/scripts/build-app.ts ${ui}/package-lock.json
  WORKING_DIRECTORY ${ui}
  COMMENT "Building the page"
  VERBATIM)
add_custom_target(page_pack DEPENDS ${pack})
add_dependencies(labport_web page_pack)
set_source_files_properties(page_pack.cpp PROPERTIES
  COMPILE_DEFINITIONS LABPORT_PAGE_PACK="${pack}"
  OBJECT_DEPENDS ${pack}
  SKIP_PRECOMPILE_HEADERS ON)
