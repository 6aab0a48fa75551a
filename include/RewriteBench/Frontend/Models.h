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

/// An extent, other than the batch, that the user can choose.
struct Dimension {
  StringLiteral name;
  int64_t byDefault, most;
  /// If this is set, it is that axis of each input whose name starts with
  /// `inputPrefix`, so that a file for one gives its extent.
  std::optional<size_t> axis;
  StringLiteral inputPrefix = "";
  int64_t least = 1;
};

/// An input of a model. Its first axis is the batch.
struct ModelInput {
  /// If this ends in a dot, it stands for every name that starts with it.
  StringLiteral name;
  size_t rank;

  bool isNamed(StringRef other) const {
    return name.ends_with(".") ? other.starts_with(name) : other == name;
  }
};

struct BuiltinModel {
  StringLiteral name;
  StringLiteral summary;
  int64_t defaultBatch;
  OwningOpRef<ModuleOp> (*build)(MLIRContext &context, int64_t batch);
  ArrayRef<Dimension> dimensions;
  /// As `build`, with an extent for each dimension. Null if there are none.
  OwningOpRef<ModuleOp> (*buildSized)(MLIRContext &context, int64_t batch,
                                      ArrayRef<int64_t> extents) = nullptr;
  /// Files for these choose the batch and the extents before it is built.
  ArrayRef<ModelInput> inputs = {};
};

ArrayRef<BuiltinModel> builtinModels();

/// Null if there is no such model.
const BuiltinModel *findBuiltinModel(StringRef name);

} // namespace mlir::bench

#endif // REWRITEBENCH_FRONTEND_MODELS_H
