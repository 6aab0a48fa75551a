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

bool bench::readsAlignedRuns(const IndexKernel &kernel, LoadAtOp load,
                             RangeOp range, int64_t length) {
  if (load.getGate() && kernel.dependsOn(load.getGate(), range))
    return false;
  // The index must be a sum of the range itself, and of multiples of `length`.
  constexpr int maxSteps = 256;
  int occurrences = 0;
  SmallVector<Value> terms{load.getIndex()};
  for (int step = 0; !terms.empty() && step < maxSteps; ++step) {
    Value term = terms.pop_back_val();
    if (auto sum = term.getDefiningOp<AddOp>()) {
      terms.append({sum.getLhs(), sum.getRhs()});
      continue;
    }
    auto product = term.getDefiningOp<MulOp>();
    int64_t factor =
        getIntegerConstant(product ? product.getRhs() : term).value_or(1);
    if (term == range)
      ++occurrences;
    else if (factor % length != 0 || kernel.dependsOn(term, range))
      return false;
  }
  return terms.empty() && occurrences == 1;
}
