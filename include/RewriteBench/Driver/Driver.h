//===- Driver.h -------------------------------------------------*- C++ -*-===//
//
// The rewrite-bench program.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_DRIVER_DRIVER_H
#define REWRITEBENCH_DRIVER_DRIVER_H

#include "mlir/Support/LLVM.h"

#include <string>

namespace mlir::bench {

/// What the program takes from its surroundings. Nothing else reads them.
struct Environment {
  static Environment detect(const char *argv0);

  /// This program, which is also its own worker.
  std::string program;
  std::string cacheDir, cudaRoot;
  bool colorOutput = false, showProgress = false;
  /// What the user typed to start this program.
  std::string typedName = "rewrite-bench";
  /// The width of standard output.
  size_t columns = 100;
};

/// Runs one command line, less the program's name, and returns the exit code.
int runDriver(ArrayRef<std::string> arguments, const Environment &environment);

} // namespace mlir::bench

#endif // REWRITEBENCH_DRIVER_DRIVER_H
