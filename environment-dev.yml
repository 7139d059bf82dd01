# What it takes to test, lint and benchmark labport. `make` creates it in .toolchain/dev.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - nodejs=24.*
  - python=3.12
  - pytest=9.*
  - jsonschema=4.*
  - pyjwt=2.*
  - cryptography
  - prometheus_client=0.*
  - wrk=4.2
  - zstandard=0.*
  - numpy=2.*
  - lxml
  - openpyxl=3.*
  - pillow
  - python-duckdb=1.5.1
  - psims
  - pyteomics=5.0.1
  - pymzml=2.5.11
  - clang=22.1.0
  - clang-tools=22.1.0
  - compiler-rt=22.1.0
  - mypy=1.20
  - ruff=0.16
  - shellcheck=0.11
