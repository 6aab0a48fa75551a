//===- Survey.h -------------------------------------------------*- C++ -*-===//
//
// Finding out from the IR itself whether it has changed.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRACE_SURVEY_H
#define REWRITEBENCH_LIB_TRACE_SURVEY_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::bench {

/// What one walk finds.
struct Survey {
  /// Changes if the IR does, and also if an op is replaced by its equal.
  uint64_t fingerprint = 0;
  int64_t ops = 0;
};

Survey survey(Operation *root);

/// Whether a survey of `module` sees `op`. A pass may also rewrite IR of its
/// own.
bool isSurveyed(Operation *op, ModuleOp module);

/// Counts the ops within the module's functions, terminators and transform
/// scripts aside.
int64_t countOps(ModuleOp module);

/// As a survey's, of `op` without what is in its regions.
uint64_t fingerprintAlone(Operation *op);

/// Is the same for equal IR with equal locations, wherever it is in memory.
llvm::hash_code hashStructure(Operation *root);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_TRACE_SURVEY_H
