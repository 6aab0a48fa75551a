//===- KernelBuilder.h ------------------------------------------*- C++ -*-===//
//
// Short spellings for the upstream ops that kernels are made of.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_CODEGEN_KERNELBUILDER_H
#define REWRITEBENCH_LIB_CODEGEN_KERNELBUILDER_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::bench {

/// Its binary helpers broadcast a scalar that meets a vector.
class KernelBuilder : public ImplicitLocOpBuilder {
public:
  explicit KernelBuilder(IntegerType indexType)
      : ImplicitLocOpBuilder(UnknownLoc::get(indexType.getContext()),
                             indexType.getContext()),
        indexType(indexType) {}

  /// `element`, in the shape of `like`.
  static Type shapedLike(Type element, Value like);

  /// A constant of `type`, which may be a vector.
  Value constant(Type type, int64_t value);
  Value constant(Type type, TypedAttr scalar);
  Value index(int64_t value) { return constant(indexType, value); }
  /// The indices first, first + 1, ... as a vector.
  Value consecutive(Value first, int64_t lanes);
  /// `value`, broadcast if it is a scalar and `like` a vector.
  Value broadcastLike(Value value, Value like);

  template <typename Op, typename... Leading>
  Value binary(Value lhs, Value rhs, Leading... leading) {
    lhs = broadcastLike(lhs, rhs);
    rhs = broadcastLike(rhs, lhs);
    return Op::create(*this, leading..., lhs, rhs);
  }
  Value select(Value condition, Value onTrue, Value onFalse);

  /// The conjunction of conditions, of which a null one always holds.
  Value both(Value lhs, Value rhs);
  Value zeroUnless(Value condition, Value value) {
    return condition ? select(condition, value, constant(value.getType(), 0))
                     : value;
  }

  /// Arithmetic on counters, which are never negative.
  Value add(Value lhs, Value rhs);
  Value add(Value lhs, int64_t rhs);
  Value mul(Value lhs, int64_t rhs);
  Value div(Value lhs, int64_t rhs);
  Value rem(Value lhs, int64_t rhs);
  Value min(Value lhs, int64_t rhs);
  Value less(Value lhs, int64_t rhs);
  Value mulAdd(Value lhs, int64_t factor, Value rhs) {
    return add(mul(lhs, factor), rhs);
  }
  /// How many steps of `step` go from `first`, until they reach `end` or have
  /// covered `span`.
  Value stepsFrom(Value first, int64_t span, int64_t end, int64_t step) {
    Value left = add(mul(first, -1), end + step - 1);
    return min(div(left, step), span / step);
  }
  /// Takes the lowest digit in base `extent` off `position`.
  Value takeDigit(Value &position, int64_t extent) {
    return rem(std::exchange(position, div(position, extent)), extent);
  }

  /// Converts between a counter and MLIR's `index`.
  Value toIndex(Value counter);
  Value toCounter(Value index);
  /// Adds to an `index`, which a machine instruction can then do for free.
  Value offset(Value address, int64_t by);

  using LoopBody =
      function_ref<SmallVector<Value>(Value counter, ValueRange carried)>;
  /// Counts from 0 to `count`, carrying values from one trip to the next.
  SmallVector<Value> loop(Value count, ValueRange initial, LoopBody body);
  void loop(Value count, function_ref<void(Value counter)> body);
  /// A null condition always holds.
  void ifThen(Value condition, function_ref<void()> body);
  Value ifElse(Value condition, function_ref<Value()> onTrue,
               function_ref<Value()> onFalse);

  /// One element, or a vector of them that is aligned to its own size.
  Value loadAligned(Value buffer, Value position, int64_t count);
  void storeAligned(Value value, Value buffer, Value position);
  /// `address` is an `index`, and may lie outside the buffer.
  void prefetch(Value buffer, Value address, bool isWrite = false);
  /// accumulator + scalar * vector, fused.
  Value multiplyAdd(Value scalar, Value vector, Value accumulator);
  Value extract(Value vector, int64_t lane);
  /// A vector of `lanes`, unless there is just one.
  Value pack(ValueRange lanes);

  IntegerType indexType;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_CODEGEN_KERNELBUILDER_H
