//===- Pretrained.h ---------------------------------------------*- C++ -*-===//
//
// Fitting a built-in model to a checkpoint. It is defined in models/.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_FRONTEND_PRETRAINED_H
#define REWRITEBENCH_FRONTEND_PRETRAINED_H

#include "RewriteBench/Frontend/Checkpoint.h"
#include "RewriteBench/Frontend/Models.h"

namespace mlir::bench {

struct PretrainedModel {
  OwningOpRef<ModuleOp> module;
  /// For each parameter, its parts in the checkpoint.
  std::map<std::string, std::vector<std::string>> sources;
  /// The layers of the checkpoint that are not in the model, such as heads.
  std::vector<std::string> unused;
  /// What had to be assumed.
  std::vector<std::string> warnings;
};

/// Builds the variant of `model` that `checkpoint` was trained as. Fails if the
/// model would not compute what the checkpoint's own does.
Expected<PretrainedModel> buildPretrained(const BuiltinModel &model,
                                          MLIRContext &context, int64_t batch,
                                          ArrayRef<int64_t> extents,
                                          const Checkpoint &checkpoint);

} // namespace mlir::bench

#endif // REWRITEBENCH_FRONTEND_PRETRAINED_H
