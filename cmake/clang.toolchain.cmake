# The libraries of conda.toolchain.cmake with the linters' clang, which has libFuzzer.
include(${CMAKE_CURRENT_LIST_DIR}/conda.toolchain.cmake)

set(CMAKE_CXX_COMPILER ${labport_root}/.toolchain/dev/bin/clang-22)
set(CMAKE_CXX_FLAGS_INIT "--driver-mode=g++ --no-default-config --gcc-toolchain=${labport_env}")
set(CMAKE_CXX_COMPILER_TARGET x86_64-conda-linux-gnu)
set(CMAKE_SYSROOT ${labport_env}/x86_64-conda-linux-gnu/sysroot)
unset(CMAKE_CXX_COMPILER_LAUNCHER)
