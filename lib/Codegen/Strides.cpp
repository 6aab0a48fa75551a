#include "Strides.h"

#include "RewriteBench/Dialect/Bounds.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

static int64_t middleOf(RangeOp range) {
  return int64_t(range.getExtent() - 1) / 2;
}

/// Every range is at its middle, but `moved` is at `position`.
static BoundsAnalysis lookAt(RangeOp moved, int64_t position) {
  BoundsAnalysis analysis;
  for (RangeOp range : moved->getBlock()->getOps<RangeOp>())
    analysis.assume(
        range, Bounds::exactly(range == moved ? position : middleOf(range)));
  return analysis;
}

std::optional<int64_t> bench::stepOf(Value index, RangeOp range) {
  Bounds here = lookAt(range, middleOf(range)).get(index),
         there = lookAt(range, middleOf(range) + 1).get(index);
  if (!here.isConstant() || !there.isConstant())
    return std::nullopt;
  return there.min - here.min;
}

SmallVector<Value> bench::conjunctsOf(Value gate) {
  if (!gate)
    return {};
  llvm::SetVector<Value> all;
  all.insert(gate);
  SmallVector<Value> conjuncts;
  for (size_t next = 0; next < all.size(); ++next) {
    if (auto both = all[next].getDefiningOp<AndOp>())
      all.insert_range(both.getOperands());
    else
      conjuncts.push_back(all[next]);
  }
  return conjuncts;
}

bool bench::changesAlong(Value gate, RangeOp range) {
  std::array places{lookAt(range, 0), lookAt(range, middleOf(range)),
                    lookAt(range, int64_t(range.getExtent()) - 1)};
  return llvm::any_of(conjunctsOf(gate), [&](Value conjunct) {
    auto less = conjunct.getDefiningOp<LtOp>();
    return less && less.getLhs().getType().isIndex() &&
           !llvm::all_equal(
               llvm::map_to_vector(places, [&](BoundsAnalysis &at) {
                 return at.get(less.getLhs()).min < at.get(less.getRhs()).min;
               }));
  });
}

SmallVector<LoadAtOp>
bench::findLoads(Value value, function_ref<bool(Operation *)> stopsAt) {
  llvm::SetVector<Value> cone;
  cone.insert(value);
  SmallVector<LoadAtOp> loads;
  for (size_t next = 0; next < cone.size(); ++next) {
    Operation *op = cone[next].getDefiningOp();
    if (auto load = dyn_cast_if_present<LoadAtOp>(op))
      loads.push_back(load);
    if (op && !(stopsAt && stopsAt(op)))
      cone.insert_range(op->getOperands());
  }
  return loads;
}

int64_t bench::strideOf(const IndexKernel &kernel, Value operand,
                        RangeOp range) {
  for (LoadAtOp load : findLoads(operand))
    if (kernel.dependsOn(load.getIndex(), range))
      return std::abs(stepOf(load.getIndex(), range).value_or(0));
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

std::optional<Slope> bench::findSlope(const IndexKernel &kernel,
                                      const Factors &factors,
                                      const RangeSet &set) {
  uint64_t stride = factors.lookup(RangeOp(set.ranges.back())), step = stride;
  size_t count = 0;
  for (RangeOp range : llvm::reverse(set.ranges)) {
    auto hidesRange = [&](const auto &entry) {
      auto [term, factor] = entry;
      return factor != 0 && term && term != range &&
             kernel.dependsOn(term, range);
    };
    if (factors.lookup(range) != step || llvm::any_of(factors, hidesRange))
      break;
    step *= range.getExtent();
    ++count;
  }
  if (count == 0)
    return std::nullopt;
  return Slope{int64_t(stride),
               {SmallVector<RangeOp>(ArrayRef(set.ranges).take_back(count))}};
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
