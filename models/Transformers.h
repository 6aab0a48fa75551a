//===- Transformers.h -------------------------------------------*- C++ -*-===//
//
// Transformers of 12 layers and 768 features.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_MODELS_TRANSFORMERS_H
#define REWRITEBENCH_MODELS_TRANSFORMERS_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace mlir::bench {

/// What all three have in common.
struct BaseTransformer {
  static constexpr int64_t depth = 12, heads = 12, width = 768,
                           hidden = 4 * width;
};

/// ViT-B/16 (Dosovitskiy et al., 2020), under torchvision's names.
struct ViT {
  int64_t classes = 1000;
  double epsilon = 1e-6;
};
OwningOpRef<ModuleOp> buildViT(MLIRContext &context, int64_t batch,
                               const ViT &variant);

/// BERT-base (Devlin et al., 2018), under the names of Hugging Face's
/// `BertModel`.
struct Bert {
  /// The longest sequence that the position embeddings allow.
  static constexpr int64_t positions = 512;
  int64_t vocabulary = 30522;
  double epsilon = 1e-12;
  bool hasPooler = true;
};
OwningOpRef<ModuleOp> buildBert(MLIRContext &context, int64_t batch,
                                int64_t length, const Bert &variant);

/// GPT-2 small (Radford et al., 2019), under the names of Hugging Face's
/// `GPT2Model`.
struct Gpt2 {
  static constexpr int64_t positions = 1024;
  int64_t vocabulary = 50257;
  double epsilon = 1e-5;
  /// Whether the embedding also gives the logits.
  bool isTied = true;
};
OwningOpRef<ModuleOp> buildGpt2(MLIRContext &context, int64_t batch,
                                int64_t length, const Gpt2 &variant);

} // namespace mlir::bench

#endif // REWRITEBENCH_MODELS_TRANSFORMERS_H
