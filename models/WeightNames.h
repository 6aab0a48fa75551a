//===- WeightNames.h --------------------------------------------*- C++ -*-===//
//
// Finding a model's weights among the tensors of a checkpoint.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_MODELS_WEIGHTNAMES_H
#define REWRITEBENCH_MODELS_WEIGHTNAMES_H

#include "Namings.h"
#include "RewriteBench/Frontend/Pretrained.h"

namespace mlir::bench {

class WeightNames {
public:
  /// Takes the naming and the prefix that find most of `model`'s weights.
  static Expected<WeightNames> match(const Checkpoint &checkpoint,
                                     ModuleOp model, ArrayRef<Naming> namings);

  Naming naming() const { return chosen; }
  /// Whether the checkpoint has the weight that we call `own`.
  bool has(StringRef own) const;
  /// Whether it has that weight in this shape.
  bool has(StringRef own, ArrayRef<int64_t> shape) const;

  /// Finds each weight of `module`, which is a variant of the model `name`.
  /// Fails if the checkpoint has further weights within the same layers.
  Expected<PretrainedModel> bind(OwningOpRef<ModuleOp> module,
                                 StringRef name) const;

private:
  WeightNames(const Checkpoint &checkpoint, Naming naming, StringRef prefix)
      : checkpoint(&checkpoint), chosen(naming), prefix(prefix) {}

  std::vector<std::string> partsOf(StringRef own) const;
  /// The outermost layer that has `tensor`, with the prefix if it has that.
  StringRef outerLayerOf(StringRef tensor) const;

  const Checkpoint *checkpoint;
  Naming chosen;
  std::string prefix;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_MODELS_WEIGHTNAMES_H
