//===- Bounds.h -------------------------------------------------*- C++ -*-===//
//
// The values that an index expression can take.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_DIALECT_BOUNDS_H
#define REWRITEBENCH_DIALECT_BOUNDS_H

#include "mlir/IR/Value.h"
#include "llvm/ADT/DenseMap.h"

#include <limits>

namespace mlir::uop {

/// The integers from `min` to `max`, inclusive. Arithmetic that would overflow
/// yields the default, which is every integer.
struct Bounds {
  int64_t min = std::numeric_limits<int64_t>::min();
  int64_t max = std::numeric_limits<int64_t>::max();

  static Bounds exactly(int64_t value) { return {value, value}; }

  bool isConstant() const { return min == max; }
  /// Whether every value is in [low, high).
  bool within(int64_t low, int64_t high) const {
    return low <= min && max < high;
  }
  /// floor(x / divisor) for a positive divisor, if all values agree on it.
  std::optional<int64_t> commonQuotient(int64_t divisor) const;

  Bounds operator+(Bounds other) const;
  Bounds operator*(Bounds other) const;
  Bounds intersect(Bounds other) const;
};

/// The bounds of `value`, an index, given those of its op's operands.
Bounds boundsFromOperands(Value value, function_ref<Bounds(Value)> boundsOf);

/// Lets upstream's analyses see these bounds, through `InferIntRangeInterface`.
/// The dialect does this as it is loaded.
void attachIntRangeInterface(MLIRContext &context);

/// Computes and caches bounds. The cache is valid as long as rewrites preserve
/// what each value computes.
class BoundsAnalysis {
public:
  BoundsAnalysis() = default;
  /// Analyses only the values near each query, and asks `distant` for the
  /// bounds of those further away.
  explicit BoundsAnalysis(BoundsAnalysis *distant) : distant(distant) {}
  /// Takes `value` to lie in `bounds`. This must precede every query.
  void assume(Value value, Bounds bounds);

  /// The bounds of a scalar of type `index`.
  Bounds get(Value value);
  /// Must be told of a value that is erased, since its address may be reused.
  void forget(Value value) { known.erase(value); }

private:
  llvm::SmallDenseMap<Value, Bounds, 32> known;
  llvm::SmallDenseMap<Value, Bounds, 4> assumed;
  BoundsAnalysis *distant = nullptr;
};

inline Bounds boundsOf(Value value) { return BoundsAnalysis().get(value); }

} // namespace mlir::uop

#endif // REWRITEBENCH_DIALECT_BOUNDS_H
