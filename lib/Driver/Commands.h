//===- Commands.h -----------------------------------------------*- C++ -*-===//
//
// The commands, one to a file. Each turns flags into options, calls the
// library, and prints.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_DRIVER_COMMANDS_H
#define REWRITEBENCH_LIB_DRIVER_COMMANDS_H

#include "Console.h"

namespace mlir::bench {

using Command = Expected<ExitCode>(ArrayRef<std::string> arguments,
                                   Console &console);

Command benchCommand, modelsCommand, rulesCommand, kernelsCommand, sweepCommand,
    gemmCommand, tuneCommand, cacheCommand, fuzzCommand, runCommand,
    reportCommand, diffCommand, mergeCommand, suiteCommand, growthCommand;

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_DRIVER_COMMANDS_H
