cmake_minimum_required(VERSION 3.28)
project(labport LANGUAGES CXX)

option(LABPORT_TESTS "Build the tests" OFF)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(cmake/Dependencies.cmake)
include(cmake/Library.cmake)

add_subdirectory(src)
if(LABPORT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
