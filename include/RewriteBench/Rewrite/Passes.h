//===- Passes.h -------------------------------------------------*- C++ -*-===//
//
// The rewriting passes.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_REWRITE_PASSES_H
#define REWRITEBENCH_REWRITE_PASSES_H

#include "RewriteBench/Dialect/UOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::uop {

#define GEN_PASS_DECL
#include "RewriteBench/Rewrite/Passes.h.inc"

/// Registers every uop pass, and both arms' pipelines. Safe to call again.
void registerPassesAndPipelines();

} // namespace mlir::uop

#endif // REWRITEBENCH_REWRITE_PASSES_H
