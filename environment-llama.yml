# The llama.cpp server that `make test-llama` starts, and the package that writes its model. `make`
# creates it in .toolchain/llama, apart from the rest because of its size.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - llama.cpp=9222=cpu*
  - gguf=0.17.1
