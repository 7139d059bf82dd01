# The compiler and libraries of the environment that `make` creates, which need not be activated.
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH labport_root)
set(labport_env ${labport_root}/.toolchain/build)
set(labport_tools ${labport_env}/bin/x86_64-conda-linux-gnu)

set(CMAKE_CXX_COMPILER ${labport_tools}-g++)
set(CMAKE_MAKE_PROGRAM ${labport_env}/bin/ninja CACHE FILEPATH "")
# The sloppiness lets ccache keep objects that were built with a precompiled header.
set(CMAKE_CXX_COMPILER_LAUNCHER ${labport_env}/bin/ccache
  "sloppiness=pch_defines,time_macros,include_file_mtime,include_file_ctime")
set(CMAKE_PREFIX_PATH ${labport_env})
set(CMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH OFF)
set(CMAKE_BUILD_RPATH ${labport_env}/lib)
set(CMAKE_EXE_LINKER_FLAGS_INIT "-Wl,--as-needed -Wl,-rpath-link,${labport_env}/lib")
set(CMAKE_MODULE_LINKER_FLAGS_INIT "${CMAKE_EXE_LINKER_FLAGS_INIT}")
