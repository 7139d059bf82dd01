# The peers of the statistics benchmarks. `make bench` creates it in .toolchain/bench.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - r-base=4.5
  - r-emmeans=2.*
  - r-jsonlite=2.*
  - r-lme4=2.*
  - r-rrblup=4.6
  - r-survival
