//===- Llama.h --------------------------------------------------*- C++ -*-===//
//
// One decode step of a Llama-style decoder (Touvron et al., 2023), under the
// names of Hugging Face's `LlamaModel`.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_MODELS_LLAMA_H
#define REWRITEBENCH_MODELS_LLAMA_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace mlir::bench {

/// By default, SmolLM2-135M.
struct Llama {
  int64_t vocabulary = 49152, depth = 30, width = 576, hidden = 1536;
  /// Each head of keys and values serves `heads / keyHeads` heads of queries.
  int64_t heads = 9, keyHeads = 3, headWidth = 64;
  double epsilon = 1e-5, rotaryBase = 100000;
  /// Whether the embedding also gives the logits.
  bool isTied = true;
};

/// Takes one token, and each layer's keys and values for the `cached` tokens
/// before it. Gives the logits, and those keys and values with the token's own.
OwningOpRef<ModuleOp> buildLlama(MLIRContext &context, int64_t batch,
                                 int64_t cached, const Llama &variant);

} // namespace mlir::bench

#endif // REWRITEBENCH_MODELS_LLAMA_H
