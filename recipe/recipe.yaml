# `make conda-package` builds this from the checkout. LABPORT_GIT names the repository.
package:
  name: labport
  version: 0.1.0

source:
  git: ${{ env.get("LABPORT_GIT") }}

build:
  number: 0
  script:
    - scripts/fetch-duckdb-header "$BUILD_PREFIX"
    - npm ci --prefix ui --omit=dev --ignore-scripts --no-audit --no-fund
    - mkdir -p header && cp "$BUILD_PREFIX/include/duckdb.h" header/
    - >-
      cmake -S . -B build -G Ninja $CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release -DLABPORT_BUNDLE=OFF
      -DCMAKE_CXX_FLAGS_RELEASE="-O2 -DNDEBUG" -DCMAKE_INSTALL_PREFIX="$PREFIX"
      -Dduckdb_INCLUDE_DIR="$PWD/header" -DLABPORT_PLOT_FONT="$PREFIX/fonts/Ubuntu-R.ttf"
    - cmake --build build --parallel "$CPU_COUNT" --target labport
    - cmake --install build

requirements:
  build:
    - gxx_linux-64 15.3.*
    - sysroot_linux-64 2.34.*  # Named, so that the package requires this C library.
    - cmake 4.*
    - ninja
    - nodejs 24.*  # It builds the page, and fetches the header that libduckdb lacks.
  host:
    - cli11 2.7.*
    - eigen 5.0.*
    - expat 2.*
    - fmt 12.*
    - font-ttf-ubuntu 0.83.*
    - icu 78.*
    - isa-l 2.32.*
    - jwt-cpp 0.7.2.*
    - libboost-devel 1.91.*
    - libcurl 8.23.*
    - libdeflate 1.26.*
    - libiconv 1.*
    - libopentelemetry-cpp 1.27.*
    - libsqlite 3.*
    - libzip 1.*
    - openssl 3.6.*
    - plutovg 1.3.*
    - pugixml 1.15.*
    - simdutf 8.2.*
    - tomlplusplus 3.3.*
    - xxhash 0.8.*
    - zstd 1.5.7.*
  run:
    - libduckdb 1.5.1.*
    - isa-l 2.32.*
    - simdutf 8.2.*
    - tomlplusplus 3.3.*
  ignore_run_exports:
    by_name:
      - libboost  # Only its headers are used.

tests:
  - script:
      - python tests/support/check_install.py "$PREFIX"
    files:
      source:
        - tests/support/check_install.py
    requirements:
      build:  # An environment of its own, so Python's libraries cannot stand in for missing ones.
        - python 3.12.*

about:
  summary: An MCP server and shell for mass spectrometry runs, catalogues and breeding databases
  license: Apache-2.0
  license_file: LICENSE
