//===- Backends.h -----------------------------------------------*- C++ -*-===//
//
// The backends behind `Backend::create`, and what they share.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_CODEGEN_BACKENDS_H
#define REWRITEBENCH_LIB_CODEGEN_BACKENDS_H

#include "RewriteBench/Codegen/Backend.h"

namespace mlir::bench {

std::unique_ptr<Backend> createCpuBackend(const Target &target);
std::unique_ptr<Backend> createCudaBackend(const Target &target);

inline Error require(bool holds, const char *otherwise) {
  return holds ? Error::success() : makeError("{0}", otherwise);
}

/// The greatest divisor of `extent` that is at most `limit`, or 1.
int64_t divisorUpTo(int64_t extent, int64_t limit);

/// How many tiles of that size cover the outputs of `c`.
int64_t countTiles(const Contraction &c, int64_t tileM, int64_t tileN);

/// Splits the sum until there are `enough` blocks, unless its parts would be
/// short.
void addParts(Actions &actions, const Contraction &c, int64_t tileM,
              int64_t tileN, int64_t enough, int64_t fewestTerms);

/// A copy of `tiles` with other numbers at some positions.
Action withNumbers(Action tiles, ArrayRef<std::pair<size_t, int64_t>> changes);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_CODEGEN_BACKENDS_H
