//===- Commands.h -----------------------------------------------*- C++ -*-===//
//
// The commands, one to a file. An error means bad usage or bad input.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_DRIVER_COMMANDS_H
#define REWRITEBENCH_LIB_DRIVER_COMMANDS_H

#include "RewriteBench/Driver/Driver.h"
#include "RewriteBench/Report/Report.h"

namespace mlir::bench {

using Command = Expected<ExitCode>(ArrayRef<std::string> arguments,
                                   const Environment &environment);

Command benchCommand, modelsCommand, rulesCommand, kernelsCommand, sweepCommand,
    gemmCommand, tuneCommand, cacheCommand, fuzzCommand, runCommand,
    reportCommand, diffCommand, mergeCommand;

/// Prints `error` on standard error, and returns `code`.
ExitCode fail(Error error, ExitCode code = ExitCode::BadInput);

void warn(const Twine &message);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_DRIVER_COMMANDS_H
