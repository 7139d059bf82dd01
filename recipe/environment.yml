# What `make conda-package` builds with.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - rattler-build=0.63
