//===- Namings.h ------------------------------------------------*- C++ -*-===//
//
// What other libraries call the weights of the built-in models.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_MODELS_NAMINGS_H
#define REWRITEBENCH_MODELS_NAMINGS_H

#include "mlir/Support/LLVM.h"

#include <string>
#include <vector>

namespace mlir::bench {

/// From our name for a weight to the names of its parts, which are joined along
/// the first axis. In a checkpoint, they may all follow a prefix such as
/// `bert.`.
using Naming = std::vector<std::string> (*)(StringRef own);

/// Marks the name of a head, which is a sibling of the prefix's last part
/// rather than its child: `classifier.weight` goes with `vit.layernorm.weight`.
constexpr StringLiteral besidePrefix = "../";

std::vector<std::string> ownNames(StringRef own);
std::vector<std::string> huggingFaceResNetNames(StringRef own);
std::vector<std::string> huggingFaceViTNames(StringRef own);
/// The names that Transformers' ViT modules have in memory, since version 5.
std::vector<std::string> huggingFaceViTModuleNames(StringRef own);
std::vector<std::string> timmViTNames(StringRef own);

} // namespace mlir::bench

#endif // REWRITEBENCH_MODELS_NAMINGS_H
