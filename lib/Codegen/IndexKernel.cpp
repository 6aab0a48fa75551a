#include "RewriteBench/Codegen/IndexKernel.h"

#include "RewriteBench/Dialect/Bounds.h"
#include "RewriteBench/Dialect/Text.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

RangeSet RangeSet::of(ReduceOverOp reduction) {
  RangeSet set;
  for (Value range : reduction.getRanges())
    set.ranges.push_back(range.getDefiningOp<RangeOp>());
  return set;
}

int64_t RangeSet::size() const {
  uint64_t size = 1;
  for (RangeOp range : ranges)
    size = llvm::SaturatingMultiply(size, range.getExtent());
  return int64_t(std::min<uint64_t>(size, llvm::maxIntN(64)));
}

bool IndexKernel::dependsOn(Value value, RangeOp range) const {
  return dependences.at(value).test(llvm::find(ranges, range) - ranges.begin());
}

double IndexKernel::countPoints(Value value) const {
  double points = 1;
  for (unsigned position : dependences.at(value).set_bits())
    points *= double(RangeOp(ranges[position]).getExtent());
  return points;
}

double IndexKernel::countFlops() const {
  double flops = 0;
  for (Operation &op : *store->getBlock()) {
    if (!isa<AluOp, ReduceOverOp>(op) || isa<CastOp, WhereOp>(op) ||
        !isa<FloatType>(op.getResult(0).getType()))
      continue;
    auto reduction = dyn_cast<ReduceOverOp>(op);
    flops += countPoints(op.getResult(0)) *
             (reduction ? double(RangeSet::of(reduction).size()) : 1);
  }
  return flops;
}

double IndexKernel::countBytes() const {
  double bytes = 0;
  for (Value buffer : buffers()) {
    TensorSpec spec = specOf(buffer.getType());
    double accesses = 0;
    for (Operation *user : buffer.getUsers())
      accesses += isa<LoadAtOp>(user) ? countPoints(user->getResult(0))
                                      : double(outputs.size());
    bytes += std::min(accesses, double(spec.elements())) *
             double(byteWidth(spec.dtype));
  }
  return bytes;
}

Error IndexKernel::findOps(Block &body) {
  for (Value buffer : body.getArguments())
    if (!isa<MemRefType>(buffer.getType()) ||
        !hasSupportedShape(buffer.getType()))
      return makeError("an argument is not a static buffer");
  for (Operation &op : body.without_terminator()) {
    bool isScalar =
        llvm::none_of(op.getResultTypes(), llvm::IsaPred<ShapedType>);
    if (!isScalar ||
        !isa<AluOp, ConstOp, RangeOp, LoadAtOp, StoreAtOp, ReduceOverOp>(op))
      return makeError("'{0}' is not part of the index form",
                       op.getName().getStringRef());
    if (auto range = dyn_cast<RangeOp>(op))
      ranges.push_back(range);
    if (auto reduction = dyn_cast<ReduceOverOp>(op);
        reduction && !reduction.use_empty())
      reductions.push_back(reduction);
    if (auto found = dyn_cast<StoreAtOp>(op);
        found && std::exchange(store, found))
      return makeError("the kernel has more than one store");
  }
  if (!store)
    return makeError("the kernel stores nothing");
  if (store.getBuffer() != body.getArgument(0))
    return makeError("the kernel stores to an input");
  return Error::success();
}

Error IndexKernel::findRanges() {
  llvm::sort(ranges, [](RangeOp a, RangeOp b) {
    return a.getAxis() != b.getAxis() ? a.getAxis() < b.getAxis()
                                      : a != b && a->isBeforeInBlock(b);
  });
  llvm::SmallBitVector none(ranges.size()), reduced = none, stored = none;
  for (auto [position, range] : llvm::enumerate(ranges))
    dependences[range] = llvm::SmallBitVector(none).set(position);
  for (Value buffer : buffers())
    dependences[buffer] = none;

  for (Operation &op : store->getBlock()->without_terminator()) {
    llvm::SmallBitVector used = none;
    for (Value operand : op.getOperands())
      used |= dependences.at(operand);
    if (auto reduction = dyn_cast<ReduceOverOp>(op)) {
      for (Value range : reduction.getRanges()) {
        used.reset(dependences.at(range));
        reduced |= dependences.at(range);
      }
    }
    if (isa<StoreAtOp>(op))
      stored = used;
    else
      dependences.try_emplace(op.getResult(0), used);
  }
  if (stored.anyCommon(reduced))
    return makeError("a range is both reduced and stored");
  for (unsigned position : stored.set_bits())
    outputs.ranges.push_back(ranges[position]);
  if (!llvm::isInt<57>(outputs.size()))
    return makeError("the kernel stores more than 2^56 times");
  return Error::success();
}

void IndexKernel::findIndexType() {
  // Tiles overhang their axes, so the counters need room beyond the sizes.
  constexpr int64_t limit = llvm::maxIntN(32) - (1 << 20);
  bool fits = outputs.size() < limit;
  for (ReduceOverOp reduction : reductions)
    fits &= RangeSet::of(reduction).size() < limit;
  BoundsAnalysis analysis;
  for (Value value : llvm::make_first_range(dependences)) {
    if (!value.getType().isIndex())
      continue;
    Bounds bounds = analysis.get(value);
    fits &= bounds.within(-limit, limit);
    if (bounds.min >= 0)
      nonNegative.insert(value);
  }
  indexType = IntegerType::get(store.getContext(), fits ? 32 : 64);
}

Expected<IndexKernel> IndexKernel::analyze(ModuleOp module) {
  Block &top = *module.getBody();
  auto function = llvm::hasSingleElement(top)
                      ? dyn_cast<func::FuncOp>(top.front())
                      : nullptr;
  if (!function || !function.getBody().hasOneBlock())
    return makeError("the module is not one function with one block");
  IndexKernel kernel;
  RB_TRY(kernel.findOps(function.front()));
  RB_TRY(kernel.findRanges());
  kernel.findIndexType();
  return kernel;
}
