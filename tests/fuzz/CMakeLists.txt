# One libFuzzer program for each parser of our own. `make fuzz` builds and runs them.

# labport_fuzzers(NAME... USES libraries...)
function(labport_fuzzers)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" USES)
  foreach(name ${arg_UNPARSED_ARGUMENTS})
    if(LABPORT_FUZZ)
      add_executable(fuzz_${name} ${name}.cpp)
      target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
      target_compile_options(fuzz_${name} PRIVATE ${labport_cold_flags})
      target_precompile_headers(fuzz_${name} REUSE_FROM labport_pch_cold)
      add_dependencies(fuzzers fuzz_${name})
    else()
      # Only so that the linters know how to read it.
      add_library(fuzz_${name} OBJECT EXCLUDE_FROM_ALL ${name}.cpp)
    endif()
    target_link_libraries(fuzz_${name} PRIVATE ${arg_USES})
    target_include_directories(fuzz_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  endforeach()
endfunction()

add_custom_target(fuzzers)
labport_fuzzers(scanner codecs gzip cache USES labport_mzml)
labport_fuzzers(sqon catalogue_cache catalogue_files USES labport_catalogue)
labport_fuzzers(messages USES labport_mcp)
labport_fuzzers(delimited json_table vcf xls xlsx exported_workbook USES labport_tables deps::zip)
labport_fuzzers(model_reply conversation USES labport_chat)
labport_fuzzers(genotypes brapi_rows USES labport_brapi labport_tables)
labport_fuzzers(recipe sql_text USES labport_workspace)

# The library `app` would bring in every toolset and the page, so only these files of it are built.
labport_fuzzers(settings USES labport_brapi labport_mcp tomlplusplus::tomlplusplus)
if(LABPORT_FUZZ)
  foreach(name config_file found_files given_values setting_parser special_parsers table
      table_lookup telemetry_settings variables)
    target_sources(fuzz_settings PRIVATE ${PROJECT_SOURCE_DIR}/src/app/settings/${name}.cpp)
  endforeach()
endif()
