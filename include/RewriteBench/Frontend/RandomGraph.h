//===- RandomGraph.h --------------------------------------------*- C++ -*-===//
//
// Seeded random models, for finding bugs in pipelines.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_FRONTEND_RANDOMGRAPH_H
#define REWRITEBENCH_FRONTEND_RANDOMGRAPH_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace mlir::bench {

/// A small model of movement chains, pads, reductions, products and elementwise
/// ops, in awkward sizes and every element type, with special constants. With a
/// `count`, the model has the graphs of that many seeds side by side. Each
/// graph's layer is its seed.
OwningOpRef<ModuleOp> buildRandomGraph(MLIRContext &context, uint64_t seed,
                                       uint64_t count = 1);

} // namespace mlir::bench

#endif // REWRITEBENCH_FRONTEND_RANDOMGRAPH_H
