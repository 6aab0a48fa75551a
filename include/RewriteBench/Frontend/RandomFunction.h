//===- RandomFunction.h -----------------------------------------*- C++ -*-===//
//
// Seeded random functions in upstream's dialects, for finding bugs in passes.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_FRONTEND_RANDOMFUNCTION_H
#define REWRITEBENCH_FRONTEND_RANDOMFUNCTION_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"

#include <array>
#include <string>

namespace mlir::bench {

/// The dialect that a random function is built around.
enum class Theme { Arith, Math, Index, Scf, Affine, Tensor, Vector, Linalg };
constexpr auto enumNames(Theme) {
  return std::array{"arith",  "math",   "index",  "scf",
                    "affine", "tensor", "vector", "linalg"};
}

/// The text of `count` small functions, one for each seed from `seed` on. Each
/// is named for its seed, and built around one of `themes`, or around any if
/// there are none. It always ends, and is defined on most inputs.
std::string writeRandomFunctions(uint64_t seed, uint64_t count,
                                 ArrayRef<Theme> themes = {});

} // namespace mlir::bench

#endif // REWRITEBENCH_FRONTEND_RANDOMFUNCTION_H
