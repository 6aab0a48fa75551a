//===- rewrite-bench.cpp --------------------------------------------------===//
//
// Measures what a rewrite pipeline costs, and checks its kernels.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Driver/Driver.h"
#include "llvm/ADT/ArrayRef.h"

int main(int argc, char **argv) {
  std::vector<std::string> arguments(argv + 1, argv + argc);
  return mlir::bench::runDriver(arguments,
                                mlir::bench::Environment::detect(argv[0]));
}
