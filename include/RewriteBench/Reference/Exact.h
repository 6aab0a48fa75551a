//===- Exact.h --------------------------------------------------*- C++ -*-===//
//
// Numbers in f64 or i64, with a bound on how far a correct kernel may stray.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_REFERENCE_EXACT_H
#define REWRITEBENCH_REFERENCE_EXACT_H

#include "RewriteBench/Dialect/UOps.h"
#include "RewriteBench/Support/HostTensor.h"

#include <cmath>

namespace mlir::bench {

struct Exact {
  /// The value, if it is a float.
  double real = 0;
  /// The value, if it is an integer. True is 1.
  int64_t integer = 0;
  /// How far a kernel that rounds correctly may be from `real`. Infinite, for
  /// any type, where rounding could make the result anything.
  double error = 0;

  static Exact read(const TensorRef &tensor, int64_t position);
  static Exact of(TypedAttr scalar);
  bool isKnown() const { return std::isfinite(error); }
  /// Whether a correct kernel could have written that element.
  bool admits(const TensorRef &tensor, int64_t position) const {
    return agreesWith(read(tensor, position), tensor.spec.dtype);
  }
  /// Whether some value of `dtype` is within the bounds of both.
  bool agreesWith(const Exact &other, DType dtype) const;
  std::string str(DType dtype) const;
};

/// Applies `kind` to operands of type `from`, for a result of type `to`.
Exact applyAlu(uop::AluKind kind, ArrayRef<Exact> operands, DType from,
               DType to);

/// How a kernel may add up floats that it computes in f32.
enum class Summation {
  /// With a wider accumulator, so that its roundings do not pile up.
  Unbiased,
  /// One term at a time, each rounded to nearest.
  Rounding,
  /// Likewise, or on tensor cores, which truncate.
  Truncating
};

/// A reduction in progress.
class ExactReduction {
public:
  ExactReduction(uop::ReduceKind kind, DType dtype,
                 Summation summation = Summation::Rounding);
  void add(const Exact &term);
  Exact finish() const;

private:
  uop::ReduceKind kind;
  DType dtype;
  Summation summation;
  Exact total;
  double magnitude = 0, terms = 0;
  /// The terms themselves, where their roundings can pile up.
  std::vector<float> addends;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_REFERENCE_EXACT_H
