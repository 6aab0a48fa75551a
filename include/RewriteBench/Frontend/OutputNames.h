//===- OutputNames.h --------------------------------------------*- C++ -*-===//
//
// The names of a model's outputs, which are `uop.name`s on its results.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_FRONTEND_OUTPUTNAMES_H
#define REWRITEBENCH_FRONTEND_OUTPUTNAMES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace mlir::bench {

/// `model`, whose first outputs now have these names.
OwningOpRef<ModuleOp> withOutputNames(OwningOpRef<ModuleOp> model,
                                      ArrayRef<std::string> names);

/// Empty for an output that has no name.
std::vector<std::string> outputNamesOf(ModuleOp model);

} // namespace mlir::bench

#endif // REWRITEBENCH_FRONTEND_OUTPUTNAMES_H
