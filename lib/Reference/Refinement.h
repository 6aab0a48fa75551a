//===- Refinement.h ---------------------------------------------*- C++ -*-===//
//
// Proving that one module may stand for another. Whole functions are compared,
// with their callees, so a rewrite that is right only in its context is proved.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_REFERENCE_REFINEMENT_H
#define REWRITEBENCH_LIB_REFERENCE_REFINEMENT_H

#include "RewriteBench/Reference/Prover.h"

#include <z3++.h>

namespace mlir::bench {

/// As `Prover::proveRefines`, but it lets Z3's exceptions through.
Proof checkRefinement(z3::context &context, unsigned milliseconds,
                      Operation *before, Operation *after,
                      const Prover::Origins &origins);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_REFERENCE_REFINEMENT_H
