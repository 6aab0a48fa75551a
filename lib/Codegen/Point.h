//===- Point.h --------------------------------------------------*- C++ -*-===//
//
// Evaluating a kernel's dataflow graph at one point of its ranges.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_CODEGEN_POINT_H
#define REWRITEBENCH_LIB_CODEGEN_POINT_H

#include "KernelBuilder.h"
#include "RewriteBench/Codegen/IndexKernel.h"

namespace mlir::bench {

/// Emits the values of a kernel on demand, once each, from those bound so far.
/// A range bound to a vector makes what depends on it a vector. Copy a point
/// to enter a loop or branch, so that values made there do not escape.
class Point {
public:
  Point(KernelBuilder &builder, const IndexKernel &kernel, ValueRange buffers);

  /// A copy in which `value` is `known`.
  Point with(Value value, Value known) const;
  /// A copy at element `position` of `set`. Past the end it is at the last
  /// element, so that a tile's overhang is safe to load and to store.
  Point at(const RangeSet &set, Value position) const;

  Value emit(Value value);
  /// Emits the kernel's store, if `condition` is null or holds.
  void emitStore(Value condition = nullptr);

  using Visit = function_ref<SmallVector<Value>(Point inner, Value position,
                                                ValueRange carried)>;
  /// Nests a loop for each range. `position` counts through them as one.
  SmallVector<Value> forEach(ValueRange ranges, ValueRange initial,
                             Visit visit) const;

private:
  Value emitOp(Operation *op);
  Value emitReduction(uop::ReduceOverOp op);

  KernelBuilder *b;
  const IndexKernel *kernel;
  DenseMap<Value, Value> values;
};

/// The types in which generated functions take the kernel's buffers.
SmallVector<Type> bufferTypes(const IndexKernel &kernel);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_CODEGEN_POINT_H
