//===- GateOptions.h --------------------------------------------*- C++ -*-===//
//
// The options that set gates.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_DRIVER_GATEOPTIONS_H
#define REWRITEBENCH_LIB_DRIVER_GATEOPTIONS_H

#include "CommandLine.h"
#include "RewriteBench/Report/Report.h"

namespace mlir::bench {

/// Declares them in a section of their own.
void declareGates(CommandLine &line, Gates &gates);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_DRIVER_GATEOPTIONS_H
