//===- Strides.h ------------------------------------------------*- C++ -*-===//
//
// How far apart an operand's elements lie.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_CODEGEN_STRIDES_H
#define REWRITEBENCH_LIB_CODEGEN_STRIDES_H

#include "RewriteBench/Codegen/IndexKernel.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::bench {

/// The loads that `value` is computed from, nearest first. The operands of an
/// op for which `stopsAt` holds are not followed.
SmallVector<uop::LoadAtOp>
findLoads(Value value, function_ref<bool(Operation *)> stopsAt = nullptr);

/// The size of the step that the first load of `operand` to depend on `range`
/// takes along it, in the middle of the kernel. 0 if there is no such load.
/// This guides choices, and proves nothing.
int64_t strideOf(const IndexKernel &kernel, Value operand, uop::RangeOp range);

/// The signed step that `index` takes along `range`, in the middle of the
/// kernel. Null if that depends on loaded data. It too proves nothing.
std::optional<int64_t> stepOf(Value index, uop::RangeOp range);

/// The conditions of which `gate` is the conjunction. None if it is null.
SmallVector<Value> conjunctsOf(Value gate);

/// Whether `gate` is seen to change between the ends and the middle of `range`.
bool changesAlong(Value gate, uop::RangeOp range);

/// An index as a sum of multiples of other values. A null value stands for 1.
/// Factors wrap around, as indices do.
using Factors = llvm::MapVector<Value, uint64_t>;
Factors findFactors(Value index);

/// An index grows by `stride` for each position of `last`, which are the last
/// ranges of some set, and depends on those in no other way.
struct Slope {
  int64_t stride;
  RangeSet last;
};
/// The slope over as many ranges of `set` as can be proved to have one.
std::optional<Slope> findSlope(const IndexKernel &kernel,
                               const Factors &factors, const RangeSet &set);

/// Whether `index` is proved to count through an aligned run of elements, along
/// each aligned run of `length` positions of `set`.
bool hasAlignedRuns(const IndexKernel &kernel, Value index, const RangeSet &set,
                    int64_t length);
/// Likewise for the index of `load`, whose gate must be the same along a run.
bool readsAlignedRuns(const IndexKernel &kernel, uop::LoadAtOp load,
                      const RangeSet &set, int64_t length);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_CODEGEN_STRIDES_H
