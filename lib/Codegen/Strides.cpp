#include "Strides.h"

#include "RewriteBench/Dialect/Bounds.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

static Bounds evaluateNearMiddle(Value index, RangeOp moved, int64_t by) {
  BoundsAnalysis analysis;
  for (RangeOp range : moved->getBlock()->getOps<RangeOp>())
    analysis.assume(range, Bounds::exactly(int64_t(range.getExtent() - 1) / 2 +
                                           (range == moved ? by : 0)));
  return analysis.get(index);
}

int64_t bench::strideOf(const IndexKernel &kernel, Value operand,
                        RangeOp range) {
  llvm::SetVector<Value> cone;
  cone.insert(operand);
  for (size_t next = 0; next < cone.size(); ++next) {
    Operation *op = cone[next].getDefiningOp();
    if (auto load = dyn_cast_if_present<LoadAtOp>(op);
        load && kernel.dependsOn(load.getIndex(), range)) {
      Bounds here = evaluateNearMiddle(load.getIndex(), range, 0),
             there = evaluateNearMiddle(load.getIndex(), range, 1);
      return here.isConstant() && there.isConstant()
                 ? std::abs(there.min - here.min)
                 : 0;
    }
    if (op)
      cone.insert_range(op->getOperands());
  }
  return 0;
}

/// The last ranges of `set`, which are all that a run of `length` moves along.
/// Null if the set is no whole number of runs.
static std::optional<ArrayRef<RangeOp>> rangesOfRun(const RangeSet &set,
                                                    int64_t length) {
  size_t count = 0;
  for (uint64_t covered = 1; covered % length != 0; ++count) {
    if (count == set.ranges.size())
      return std::nullopt;
    covered *= RangeOp(set.ranges.rbegin()[count]).getExtent();
  }
  return ArrayRef(set.ranges).take_back(count);
}

Factors bench::findFactors(Value index) {
  constexpr int maxSteps = 256;
  Factors factors;
  SmallVector<std::pair<Value, uint64_t>> terms{{index, 1}};
  for (int step = 0; !terms.empty(); ++step) {
    auto [term, factor] = terms.pop_back_val();
    Operation *op = step < maxSteps ? term.getDefiningOp() : nullptr;
    auto product = dyn_cast_if_present<MulOp>(op);
    if (auto sum = dyn_cast_if_present<AddOp>(op))
      terms.append({{sum.getLhs(), factor}, {sum.getRhs(), factor}});
    else if (auto constant =
                 getIntegerConstant(product ? product.getRhs() : term);
             constant && product)
      terms.emplace_back(product.getLhs(), factor * *constant);
    else
      factors[constant ? Value() : term] += factor * constant.value_or(1);
  }
  return factors;
}

bool bench::hasAlignedRuns(const IndexKernel &kernel, Value index,
                           const RangeSet &set, int64_t length) {
  std::optional<ArrayRef<RangeOp>> moving = rangesOfRun(set, length);
  if (!moving)
    return false;
  Factors factors = findFactors(index);
  for (uint64_t stride = 1; RangeOp range : llvm::reverse(*moving)) {
    if (std::exchange(factors[range], 0) != stride)
      return false;
    stride *= range.getExtent();
  }
  return llvm::all_of(factors, [&](const auto &entry) {
    auto [term, factor] = entry;
    return factor == 0 || (factor % length == 0 &&
                           !(term && kernel.dependsOnAny(term, *moving)));
  });
}

bool bench::readsAlignedRuns(const IndexKernel &kernel, LoadAtOp load,
                             const RangeSet &set, int64_t length) {
  return hasAlignedRuns(kernel, load.getIndex(), set, length) &&
         !(load.getGate() &&
           kernel.dependsOnAny(load.getGate(), *rangesOfRun(set, length)));
}
