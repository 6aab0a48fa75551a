//===- Limits.h -------------------------------------------------*- C++ -*-===//
//
// The largest input that is accepted. docs/limits.md states these.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_SUPPORT_LIMITS_H
#define REWRITEBENCH_SUPPORT_LIMITS_H

#include <cstdint>

namespace mlir::bench {

/// Of a file that is parsed whole, and of anything read from a pipe.
constexpr uint64_t maxTextBytes = uint64_t(1) << 30;
/// Of a file of tensors, which is mapped.
constexpr uint64_t maxDataBytes = uint64_t(1) << 40;

constexpr int64_t maxRank = 128;
/// A tensor has fewer elements than this, so that its indices cannot overflow.
constexpr int64_t elementLimit = int64_t(1) << 56;

/// Of the ops with results in one file of IR.
constexpr int64_t maxGraphOps = 2'000'000;
constexpr int maxIRNesting = 1000, maxJsonNesting = 100;

} // namespace mlir::bench

#endif // REWRITEBENCH_SUPPORT_LIMITS_H
