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

/// The longest sequences that the position embeddings allow.
constexpr int64_t bertPositions = 512, gpt2Positions = 1024;

/// ViT-B/16 (Dosovitskiy et al., 2020), under torchvision's names.
OwningOpRef<ModuleOp> buildViT(MLIRContext &context, int64_t batch);

/// BERT-base (Devlin et al., 2018) and GPT-2 small (Radford et al., 2019),
/// under the names of Hugging Face's `BertModel` and `GPT2Model`. The one
/// extent is the sequence's length.
OwningOpRef<ModuleOp> buildBert(MLIRContext &context, int64_t batch,
                                ArrayRef<int64_t> extents);
OwningOpRef<ModuleOp> buildGpt2(MLIRContext &context, int64_t batch,
                                ArrayRef<int64_t> extents);

} // namespace mlir::bench

#endif // REWRITEBENCH_MODELS_TRANSFORMERS_H
