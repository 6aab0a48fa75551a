//===- Lanes.cpp ----------------------------------------------------------===//
//
// The accesses of a point whose lanes are consecutive positions.
//
// If an index is linear in the last ranges of those positions, its lanes are a
// known stride apart for as long as they stay in one row of those ranges. Any
// other index is computed for each lane, and tested at run time.
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"
#include "Point.h"
#include "Strides.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::bench;

Point Point::along(const RangeSet &set, Value first, int64_t count) const {
  assert(!lanes && count <= set.size() && "the lanes must fit one set");
  Point result = inside(set, first);
  // No vector crosses the end of a row that is a whole number of them, so the
  // ranges before that row are scalars.
  Lanes own{RangeSet(), first, count, DenseMap<Value, Value>()};
  for (uop::RangeOp range : llvm::reverse(set.ranges)) {
    own.set.ranges.insert(own.set.ranges.begin(), range);
    own.leading[range] = result.values.at(range);
    result.values.erase(range);
    if (own.set.size() % count == 0)
      break;
  }
  if (own.set.size() < set.size())
    own.first = b->rem(first, own.set.size());
  result.lanes = std::move(own);
  return result;
}

Value Point::emitRangeOfLanes(uop::RangeOp range) {
  if (!lanes)
    llvm_unreachable("the range is not bound");
  return inside(lanes->set, b->consecutive(lanes->first, lanes->count))
      .values.at(range);
}

Value Point::spread(Value scalar) const {
  if (!lanes || isa<VectorType>(scalar.getType()))
    return scalar;
  return vector::BroadcastOp::create(
      *b, VectorType::get(lanes->count, scalar.getType()), scalar);
}

Value Point::emitFirstLane(Value value) {
  if (!lanes || !variesByLane(value))
    return emit(value);
  if (Value known = lanes->leading.lookup(value))
    return known;
  Point scalar = *this;
  scalar.lanes.reset();
  for (Value known : llvm::make_first_range(values))
    if (variesByLane(known))
      scalar.values.erase(known);
  scalar.values.insert_range(lanes->leading);
  Value result = scalar.emit(value);
  lanes->leading[value] = result;
  return result;
}

namespace {
/// A sum in `index`, with its constants gathered at the end, where they become
/// the displacement of a machine instruction.
class AddressSum {
public:
  explicit AddressSum(KernelBuilder &b) : b(b), sum(constant(0)) {}

  void add(uint64_t number) { offset += number; }
  /// Indices do not overflow, so they can be taken apart before they widen.
  void add(Value counter, uint64_t factor) {
    APInt number;
    if (matchPattern(counter, m_ConstantInt(&number)))
      return add(number.getSExtValue() * factor);
    if (auto moved = counter.getDefiningOp<arith::AddIOp>();
        moved && matchPattern(moved.getRhs(), m_Constant())) {
      add(moved.getLhs(), factor);
      return add(moved.getRhs(), factor);
    }
    Value wide = b.toIndex(counter);
    sum = b.add(sum, b.binary<arith::MulIOp>(wide, constant(factor)));
  }
  Value finish() { return b.offset(sum, int64_t(offset)); }

private:
  Value constant(uint64_t number) {
    return arith::ConstantIndexOp::create(b, int64_t(number));
  }

  KernelBuilder &b;
  Value sum;
  uint64_t offset = 0;
};
} // namespace

/// Null unless `index` has a stride from `least` to `most`.
std::optional<Point::Strided> Point::locate(Value index, int64_t least,
                                            int64_t most) {
  Factors factors = findFactors(index);
  std::optional<Slope> slope =
      lanes ? findSlope(*kernel, factors, lanes->set) : std::nullopt;
  if (!lanes || !slope || slope->stride < least || slope->stride > most ||
      slope->last.size() < lanes->count)
    return std::nullopt;
  int64_t row = slope->last.size(), count = lanes->count;
  bool isOneRow = row == lanes->set.size();
  Value column = isOneRow ? lanes->first : b->rem(lanes->first, row);
  for (uop::RangeOp range : slope->last.ranges)
    factors[range] = 0;
  AddressSum address(*b);
  for (auto [term, factor] : factors) {
    if (!term)
      address.add(factor);
    else if (factor != 0)
      address.add(emitFirstLane(term), factor);
  }
  address.add(column, slope->stride);
  return Strided{
      address.finish(),
      isOneRow || row % count == 0 ? nullptr : b->less(column, row - count + 1),
      slope->stride};
}

// What a gate says of all lanes alike is cheaper as a branch than as a mask.
Value Point::loadLanes(uop::LoadAtOp load) {
  Value condition, mask;
  for (Value conjunct : conjunctsOf(load.getGate())) {
    Value known = values.at(conjunct);
    Value &own = isa<VectorType>(known.getType()) ? mask : condition;
    if (!matchPattern(known, m_One()))
      own = b->both(own, known);
  }
  if (!condition)
    return loadMasked(load, mask);
  Type stored = storageType(load.getType());
  return b->ifElse(
      condition, [&] { return spread(Point(*this).loadMasked(load, mask)); },
      [&] { return spread(b->constant(stored, 0)); });
}

Value Point::loadMasked(uop::LoadAtOp load, Value gate) {
  constexpr int64_t widestStride = 4;
  Value buffer = values.at(load.getBuffer()), index = load.getIndex();
  std::optional<Strided> strided = locate(index, gate ? 1 : 0, widestStride);
  if (!strided || !lanes)
    return locate(index, widestStride, INT64_MAX)
               ? emitGather(*b, buffer, spread(emit(index)), gate)
               : emitLoad(*b, buffer, emit(index), gate);
  int64_t count = lanes->count;
  auto together = [&]() -> Value {
    if (strided->stride == 0)
      return spread(b->loadAligned(buffer, strided->address, 1));
    return emitStridedLoad(*b, buffer, strided->address, strided->stride, count,
                           gate);
  };
  if (!strided->condition)
    return together();
  return b->ifElse(strided->condition, together, [&] {
    return emitGather(*b, buffer, spread(Point(*this).emit(index)), gate);
  });
}

void Point::storeLanes(Value value) {
  uop::StoreAtOp store = kernel->store;
  Value buffer = values.at(store.getBuffer()), index = store.getIndex();
  std::optional<Strided> strided = locate(index, 1, 1);
  if (!strided)
    return emitWrite(*b, value, buffer, emit(index));
  auto together = [&] {
    vector::StoreOp::create(*b, spread(value), buffer, strided->address);
    return Value();
  };
  if (!strided->condition) {
    together();
    return;
  }
  b->ifElse(strided->condition, together, [&] {
    emitScatter(*b, spread(value), buffer, spread(emit(index)));
    return Value();
  });
}

void Point::prefetch(Operation *access) {
  auto load = dyn_cast<uop::LoadAtOp>(access);
  uop::StoreAtOp store = kernel->store;
  if (std::optional<Strided> strided =
          locate(load ? load.getIndex() : store.getIndex(), 1, 2))
    b->prefetch(values.at(load ? load.getBuffer() : store.getBuffer()),
                strided->address, /*isWrite=*/!load);
}
