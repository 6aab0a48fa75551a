//===- Invocation.h ---------------------------------------------*- C++ -*-===//
//
// Recording a command line in its report.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_DRIVER_INVOCATION_H
#define REWRITEBENCH_LIB_DRIVER_INVOCATION_H

#include "CommandLine.h"
#include "Console.h"

namespace mlir::bench {

/// `line` has been parsed, and gave `inputs`.
Invocation recordInvocation(StringRef command, const CommandLine &line,
                            ArrayRef<std::string> inputs,
                            const Console &console);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_DRIVER_INVOCATION_H
