# What it takes to build labport and its C++ tests. `make` creates it in .toolchain/build.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_linux-64=15.3
  - ccache=4.14
  - cmake=4.*
  - ninja=1.*
  - cli11=2.7
  - expat=2.*
  - fmt=12.*
  - font-ttf-ubuntu=0.83
  - gtest=1.17
  - icu=78.*
  - isa-l=2.32
  - jwt-cpp=0.7.2
  - libboost-devel=1.91
  - libcurl=8.23
  - libdeflate=1.26
  - libduckdb=1.5.1
  - libiconv=1.*
  - libzip=1.*
  - nodejs=24.*  # Its npm fetches the header that libduckdb lacks.
  - openssl=3.6
  - plutovg=1.3
  - pugixml=1.15
  - rapidcheck=2023.4.13
  - simdutf=8.2
  - zstd=1.5.7
