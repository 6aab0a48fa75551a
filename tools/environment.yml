# What tools/dev builds with where apt has no MLIR 22. PLplot is left out, since
# conda-forge's has no cairo driver.
name: rewrite-bench
channels:
  - conda-forge
  - nodefaults
dependencies:
  - mlir=22.1
  - llvmdev=22.1
  - clangxx=22.1
  - lld=22.1
  - cmake>=3.24
  - ninja
  - git
  - pkg-config
  # LLVM's CMake package looks for these.
  - libxml2-devel
  - zlib
  - zstd
  - libboost-devel
  - libonnx
  - libprotobuf
  - libsqlite
  - libz3
  - sqlitecpp
  # For the tests and benchmarks.
  - benchmark
  - gmock
  - gtest
  - jsonschema
  - lit
  - python>=3.11,<3.14
  - valgrind
