#include "Point.h"

#include "Arithmetic.h"
#include "Strides.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::bench;

SmallVector<Type> bench::bufferTypes(const IndexKernel &kernel) {
  return llvm::map_to_vector(kernel.buffers(), [](Value buffer) -> Type {
    auto type = cast<MemRefType>(buffer.getType());
    return MemRefType::get(type.getNumElements(),
                           storageType(type.getElementType()));
  });
}

Point::Point(KernelBuilder &builder, const IndexKernel &kernel,
             ValueRange buffers)
    : b(&builder), kernel(&kernel) {
  for (auto [buffer, argument] : llvm::zip_first(kernel.buffers(), buffers))
    values[buffer] = argument;
}

Point Point::with(Value value, Value known) const {
  Point result = *this;
  result.values[value] = known;
  return result;
}

Point Point::moved(uop::RangeOp range, Value known) const {
  assert(!lanes && "the first lane's values would stay behind");
  Point result = *this;
  for (Value value : llvm::make_first_range(values))
    if (kernel->dependsOn(value, range))
      result.values.erase(value);
  return result.with(range, known);
}

Point Point::at(const RangeSet &set, Value position) const {
  return inside(set, b->min(position, set.size() - 1));
}

Point Point::inside(const RangeSet &set, Value position) const {
  Point result = *this;
  for (uop::RangeOp range : llvm::reverse(set.ranges)) {
    auto extent = int64_t(range.getExtent());
    result.values[range] =
        range == set.ranges.front() ? position : b->rem(position, extent);
    position = b->div(position, extent);
  }
  return result;
}

SmallVector<Value> Point::forEach(ValueRange ranges, ValueRange initial,
                                  Visit visit) const {
  if (ranges.empty())
    return visit(*this, b->index(0), initial);
  auto extent =
      int64_t(ranges.back().getDefiningOp<uop::RangeOp>().getExtent());
  return forEach(
      ranges.drop_back(), initial,
      [&](const Point &outer, Value position, ValueRange carried) {
        return b->loop(
            b->index(extent), carried, [&](Value counter, ValueRange inner) {
              return visit(outer.with(ranges.back(), counter),
                           b->mulAdd(position, extent, counter), inner);
            });
      });
}

void Point::shareWith(const Point &other) {
  SmallVector<uop::RangeOp> differing;
  if (lanes && other.lanes && lanes->first != other.lanes->first)
    differing = lanes->set.ranges;
  for (auto [value, known] : other.values)
    if (auto range = value.getDefiningOp<uop::RangeOp>();
        range && !variesByLane(range) && values.lookup(value) != known)
      differing.push_back(range);
  for (auto [value, known] : other.values)
    if (!kernel->dependsOnAny(value, differing))
      values.try_emplace(value, known);
}

Value Point::outputPosition() const {
  Point point = *this;
  Value position = b->index(0);
  for (uop::RangeOp range : kernel->outputs.ranges)
    position =
        b->mulAdd(position, int64_t(range.getExtent()), point.emit(range));
  return position;
}

bool Accumulator::isWide() const {
  constexpr int64_t longSum = 32;
  uop::ReduceOverOp reduction = op;
  return reduction.getKind() == uop::ReduceKind::Sum &&
         registerType(b, reduction.getType()).isF32() &&
         RangeSet::of(op).size() > longSum;
}

Value Accumulator::start() const {
  uop::ReduceOverOp reduction = op;
  return emitConstant(b, uop::getReduceIdentity(
                             reduction.getKind(),
                             isWide() ? b.getF64Type() : reduction.getType()));
}

Value Accumulator::add(Value sum, Value term) const {
  if (isWide())
    term = arith::ExtFOp::create(
        b, KernelBuilder::shapedLike(b.getF64Type(), term), term);
  return emitCombine(b, uop::ReduceOverOp(op).getKind(), sum, term);
}

Value Accumulator::finish(Value sum) const {
  return isWide() ? arith::TruncFOp::create(
                        b, KernelBuilder::shapedLike(b.getF32Type(), sum), sum)
                  : sum;
}

Value Point::emitReduction(uop::ReduceOverOp op) {
  Accumulator sum{*b, op};
  Value initial = sum.start();
  for (uop::RangeOp range : kernel->outputs.ranges)
    if (kernel->dependsOn(op, range))
      initial = b->broadcastLike(initial, emit(range));
  auto step = [&](Point inner, Value, ValueRange carried) {
    return SmallVector<Value>{
        sum.add(carried.front(), inner.emit(op.getInput()))};
  };
  return roundTo(*b, sum.finish(forEach(op.getRanges(), initial, step).front()),
                 op.getType());
}

Value Point::takenArm(Operation *op) const {
  auto where = dyn_cast<uop::WhereOp>(op);
  Value condition = where ? values.lookup(where.getCondition()) : nullptr;
  APInt known;
  if (!condition || !matchPattern(condition, m_ConstantInt(&known)))
    return nullptr;
  return known.isZero() ? where.getOnFalse() : where.getOnTrue();
}

SmallVector<Value> Point::neededBy(Operation *op) const {
  if (isa<uop::ReduceOverOp>(op))
    return {};
  if (Value arm = takenArm(op))
    return {arm};
  // An index is emitted for each lane only if its address is not enough.
  if (auto load = dyn_cast<uop::LoadAtOp>(op); load && variesByLane(load))
    return conjunctsOf(load.getGate());
  return op->getOperands();
}

Value Point::emitOp(Operation *op) {
  if (auto constant = dyn_cast<uop::ConstOp>(op))
    return emitConstant(*b, constant.getValue());
  if (auto reduction = dyn_cast<uop::ReduceOverOp>(op))
    return emitReduction(reduction);
  if (auto range = dyn_cast<uop::RangeOp>(op))
    return emitRangeOfLanes(range);
  if (Value arm = takenArm(op))
    return values.at(arm);
  auto load = dyn_cast<uop::LoadAtOp>(op);
  if (load && variesByLane(load))
    return fromStorage(*b, loadLanes(load), load.getType());
  auto operands = llvm::map_to_vector<3>(
      op->getOperands(), [&](Value operand) { return values.at(operand); });
  if (load)
    return fromStorage(*b,
                       emitLoad(*b, operands[0], operands[1],
                                load.getGate() ? operands[2] : Value()),
                       load.getType());
  bool isUnsigned = kernel->isNonNegative(op->getOperand(0)) &&
                    uop::getIntegerConstant(op->getOperands().back()) > 0;
  return emitAlu(*b, cast<uop::AluOp>(op), operands, isUnsigned);
}

Value Point::emit(Value value) {
  SmallVector<Value> stack{value};
  while (!stack.empty()) {
    Value top = stack.back();
    if (values.contains(top)) {
      stack.pop_back();
      continue;
    }
    Operation *op = top.getDefiningOp();
    size_t depth = stack.size();
    SmallVector<Value> needed = neededBy(op);
    for (Value operand : llvm::reverse(needed))
      if (!values.contains(operand))
        stack.push_back(operand);
    if (stack.size() == depth) {
      Value result = emitOp(op);
      values[top] = result;
    }
  }
  return values.at(value);
}

void Point::emitStore(Value condition) {
  uop::StoreAtOp store = kernel->store;
  Value value =
      toStorage(*b, emit(store.getValue()), store.getValue().getType());
  if (lanes)
    return b->ifThen(condition, [&] { Point(*this).storeLanes(value); });
  Value index = emit(store.getIndex());
  b->ifThen(condition,
            [&] { emitWrite(*b, value, values.at(store.getBuffer()), index); });
}
