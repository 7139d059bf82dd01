# How every target of ours is compiled.

# Each target is one unit, so what its files share is read and instantiated once, which halves a
# build from nothing. Private names must therefore differ within a target.
option(CMAKE_UNITY_BUILD "Compile each target as one unit" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

add_library(labport_options INTERFACE)
target_include_directories(labport_options INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(labport_options INTERFACE
  -Wall -Wextra -Wpedantic -Wconversion -Wnon-virtual-dtor -Wold-style-cast
  # Designated initialisers leave members at their defaults on purpose.
  -Wno-missing-field-initializers
  # Decoded values must not depend on whether the processor can fuse a multiply and an add.
  -ffp-contract=off)
target_link_libraries(labport_options INTERFACE Boost::headers fmt::fmt Threads::Threads)

# A precompiled header serves only targets with the same flags, so there is one for each level of
# optimisation: `hot` for code that touches every byte or row, `cold` for the rest, which compiles
# much faster this way.
set(labport_hot_flags "")
set(labport_cold_flags $<$<CONFIG:Release>:-O1 -fno-inline-functions-called-once>)
foreach(heat hot cold)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/pch_${heat}.cpp CONTENT "")
  add_library(labport_pch_${heat} OBJECT ${PROJECT_BINARY_DIR}/pch_${heat}.cpp)
  target_link_libraries(labport_pch_${heat} PRIVATE labport_options)
  target_compile_options(labport_pch_${heat} PRIVATE ${labport_${heat}_flags})
  target_precompile_headers(labport_pch_${heat} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/common.h)
endforeach()

# labport_library(NAME [HOT] [USES ours...] [NEEDS theirs...])
# Builds the current directory, and those below it, as the library `labport_NAME`.
function(labport_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg HOT "" "USES;NEEDS")
  set(heat cold)
  if(arg_HOT)
    set(heat hot)
  endif()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  list(TRANSFORM arg_USES PREPEND labport_)
  add_library(labport_${name} STATIC ${sources})
  set_property(GLOBAL APPEND PROPERTY LABPORT_LIBRARIES labport_${name})
  target_link_libraries(labport_${name} PUBLIC labport_options ${arg_USES} PRIVATE ${arg_NEEDS})
  target_compile_options(labport_${name} PRIVATE ${labport_${heat}_flags})
  target_precompile_headers(labport_${name} REUSE_FROM labport_pch_${heat})
endfunction()
