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
  /// A copy in which `range` is `known`, less all that depended on it.
  Point moved(uop::RangeOp range, Value known) const;
  /// A copy at element `position` of `set`. Past the end it is at the last
  /// element, so that a tile's overhang is safe to load and to store.
  Point at(const RangeSet &set, Value position) const;
  /// A copy whose vectors are at `count` consecutive positions of `set`, from
  /// `first`. All must be in the set. If the set is a whole number of such
  /// vectors, `first` must begin one. Where an index is linear, an access then
  /// needs only the address of its first lane.
  Point along(const RangeSet &set, Value first, int64_t count) const;
  /// `scalar`, in each lane if this point is `along` a set.
  Value spread(Value scalar) const;

  bool has(Value value) const { return values.contains(value); }
  Value emit(Value value);
  /// Takes over all that `other` has, which must be at other ranges.
  void join(const Point &other) { values.insert_range(other.values); }
  /// Takes over what `other`, in the same block, has emitted and would be the
  /// same here.
  void shareWith(const Point &other);
  /// The row-major position of the output that this point is at.
  Value outputPosition() const;
  /// Emits the kernel's store, if `condition` is null or holds.
  void emitStore(Value condition = nullptr);
  /// Prefetches what the store, or a load, will access from here, if its lanes
  /// are neighbours.
  void prefetch(Operation *access);

  using Visit = function_ref<SmallVector<Value>(Point inner, Value position,
                                                ValueRange carried)>;
  /// Nests a loop for each range. `position` counts through them as one.
  SmallVector<Value> forEach(ValueRange ranges, ValueRange initial,
                             Visit visit) const;

private:
  struct Lanes {
    RangeSet set;
    Value first;
    int64_t count;
    /// The values that depend on `set`, as scalars in the first lane.
    DenseMap<Value, Value> leading;
  };
  /// Lanes that are `stride` apart from the first one's `address`, unless
  /// `condition` is there and fails.
  struct Strided {
    Value address, condition;
    int64_t stride;
  };

  /// The operands that must be emitted before `op` is.
  SmallVector<Value> neededBy(Operation *op) const;
  /// The arm that a `where` is known to take here.
  Value takenArm(Operation *op) const;
  bool variesByLane(Value value) const {
    return lanes && kernel->dependsOnAny(value, lanes->set.ranges);
  }
  /// As `at`, for a position that is known to be in the set.
  Point inside(const RangeSet &set, Value position) const;
  /// This is done on demand, since most accesses need only their first lane.
  Value emitRangeOfLanes(uop::RangeOp range);
  Value emitFirstLane(Value value);
  std::optional<Strided> locate(Value index, int64_t least, int64_t most);
  Value loadLanes(uop::LoadAtOp load);
  Value loadMasked(uop::LoadAtOp load, Value gate);
  void storeLanes(Value value);

  Value emitOp(Operation *op);
  Value emitReduction(uop::ReduceOverOp op);

  KernelBuilder *b;
  const IndexKernel *kernel;
  DenseMap<Value, Value> values;
  std::optional<Lanes> lanes;
};

/// Loads and stores of scalars or vectors, at any indices. `gate` may be null.
Value emitLoad(KernelBuilder &b, Value buffer, Value index, Value gate);
void emitWrite(KernelBuilder &b, Value value, Value buffer, Value index);
/// Likewise, where the lanes are not worth testing for being neighbours.
Value emitGather(KernelBuilder &b, Value buffer, Value index, Value gate);
void emitScatter(KernelBuilder &b, Value value, Value buffer, Value index);
/// A vector of `count` elements that are `stride` apart, which is 1 or more.
Value emitStridedLoad(KernelBuilder &b, Value buffer, Value address,
                      int64_t stride, int64_t count, Value gate);

/// A reduction's running value, in the registers that it is accumulated in.
struct Accumulator {
  Value start() const;
  Value add(Value sum, Value term) const;
  /// In the registers of the reduction's own type, and not yet rounded to that.
  Value finish(Value sum) const;
  /// Whether an f32 sum is carried in f64. A long sum of like terms drifts, as
  /// its roundings all go the same way.
  bool isWide() const;

  KernelBuilder &b;
  uop::ReduceOverOp op;
};

/// The types in which generated functions take the kernel's buffers.
SmallVector<Type> bufferTypes(const IndexKernel &kernel);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_CODEGEN_POINT_H
