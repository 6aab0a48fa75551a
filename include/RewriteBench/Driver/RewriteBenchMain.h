//===- RewriteBenchMain.h ---------------------------------------*- C++ -*-===//
//
// The main function of rewrite-bench, for a program that links its own dialects
// and passes into it. docs/library.md has an example.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_DRIVER_REWRITEBENCHMAIN_H
#define REWRITEBENCH_DRIVER_REWRITEBENCHMAIN_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir::bench {

/// Runs the command line, and returns the exit code. `registry` adds to uop and
/// upstream's dialects. Register passes before the call, as for `MlirOptMain`.
/// The program runs itself again for its workers, so it must get this far
/// whatever its arguments are.
// NOLINTNEXTLINE(readability-identifier-naming): named after MlirOptMain.
int RewriteBenchMain(int argc, char **argv, const DialectRegistry &registry);

} // namespace mlir::bench

#endif // REWRITEBENCH_DRIVER_REWRITEBENCHMAIN_H
