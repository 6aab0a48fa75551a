//===- rewrite-bench.cpp --------------------------------------------------===//
//
// Measures what a rewrite pipeline costs, and checks its kernels.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Driver/RewriteBenchMain.h"

int main(int argc, char **argv) {
  return mlir::bench::RewriteBenchMain(argc, argv, mlir::DialectRegistry());
}
