//===- Models.h -------------------------------------------------*- C++ -*-===//
//
// The built-in models, which are defined in models/.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_FRONTEND_MODELS_H
#define REWRITEBENCH_FRONTEND_MODELS_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace mlir::bench {

struct BuiltinModel {
  StringLiteral name;
  StringLiteral summary;
  int64_t defaultBatch;
  OwningOpRef<ModuleOp> (*build)(MLIRContext &context, int64_t batch);
};

ArrayRef<BuiltinModel> builtinModels();

/// Null if there is no such model.
const BuiltinModel *findBuiltinModel(StringRef name);

} // namespace mlir::bench

#endif // REWRITEBENCH_FRONTEND_MODELS_H
