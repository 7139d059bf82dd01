# The OpenSearch that the catalogue tests and benchmarks start. `make` creates it in
# .toolchain/search, apart from the rest because it brings a Java runtime.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - opensearch=3.5.0
