#include "KernelBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::bench;

Type KernelBuilder::shapedLike(Type element, Value like) {
  auto vector = dyn_cast<VectorType>(like.getType());
  return vector ? vector.clone(element) : element;
}

Value KernelBuilder::constant(Type type, TypedAttr scalar) {
  if (auto vector = dyn_cast<VectorType>(type))
    scalar = DenseElementsAttr::get(vector, Attribute(scalar));
  return arith::ConstantOp::create(*this, scalar);
}

Value KernelBuilder::constant(Type type, int64_t value) {
  Type element = getElementTypeOrSelf(type);
  if (isa<FloatType>(element))
    return constant(type, getFloatAttr(element, double(value)));
  return constant(
      type, getIntegerAttr(element, APInt(64, value).trunc(
                                        element.getIntOrFloatBitWidth())));
}

Value KernelBuilder::consecutive(Value first, int64_t lanes) {
  auto steps = llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) {
    return APInt(indexType.getWidth(), lane);
  });
  return add(first, arith::ConstantOp::create(
                        *this, DenseElementsAttr::get(
                                   VectorType::get(lanes, indexType), steps)));
}

Value KernelBuilder::broadcastLike(Value value, Value like) {
  if (isa<VectorType>(value.getType()) || !isa<VectorType>(like.getType()))
    return value;
  return vector::BroadcastOp::create(*this, shapedLike(value.getType(), like),
                                     value);
}

Value KernelBuilder::select(Value condition, Value onTrue, Value onFalse) {
  return binary<arith::SelectOp>(broadcastLike(onTrue, condition), onFalse,
                                 condition);
}

Value KernelBuilder::both(Value lhs, Value rhs) {
  if (!lhs || !rhs)
    return lhs ? lhs : rhs;
  return binary<arith::AndIOp>(lhs, rhs);
}

Value KernelBuilder::add(Value lhs, Value rhs) {
  return binary<arith::AddIOp>(lhs, rhs);
}
Value KernelBuilder::add(Value lhs, int64_t rhs) {
  return add(lhs, index(rhs));
}
Value KernelBuilder::mul(Value lhs, int64_t rhs) {
  return binary<arith::MulIOp>(lhs, index(rhs));
}
Value KernelBuilder::div(Value lhs, int64_t rhs) {
  return binary<arith::DivUIOp>(lhs, index(rhs));
}
Value KernelBuilder::rem(Value lhs, int64_t rhs) {
  return binary<arith::RemUIOp>(lhs, index(rhs));
}
Value KernelBuilder::min(Value lhs, int64_t rhs) {
  return binary<arith::MinUIOp>(lhs, index(rhs));
}
Value KernelBuilder::less(Value lhs, int64_t rhs) {
  return binary<arith::CmpIOp>(lhs, index(rhs), arith::CmpIPredicate::ult);
}

Value KernelBuilder::offset(Value address, int64_t by) {
  return add(address, arith::ConstantIndexOp::create(*this, by));
}

Value KernelBuilder::toIndex(Value counter) {
  if (counter.getType().isIndex())
    return counter;
  return arith::IndexCastOp::create(*this, getIndexType(), counter);
}

Value KernelBuilder::toCounter(Value index) {
  return arith::IndexCastOp::create(*this, indexType, index);
}

SmallVector<Value> KernelBuilder::loop(Value count, ValueRange initial,
                                       LoopBody body) {
  Value zero = index(0), one = index(1);
  auto op = scf::ForOp::create(
      *this, zero, count, one, initial,
      [&](OpBuilder &, Location, Value counter, ValueRange carried) {
        scf::YieldOp::create(*this, body(counter, carried));
      });
  return op.getResults();
}

void KernelBuilder::loop(Value count, function_ref<void(Value)> body) {
  loop(count, {}, [&](Value counter, ValueRange) {
    body(counter);
    return SmallVector<Value>();
  });
}

void KernelBuilder::ifThen(Value condition, function_ref<void()> body) {
  if (!condition)
    return body();
  scf::IfOp::create(*this, condition, [&](OpBuilder &, Location) {
    body();
    scf::YieldOp::create(*this);
  });
}

Value KernelBuilder::ifElse(Value condition, function_ref<Value()> onTrue,
                            function_ref<Value()> onFalse) {
  auto yield = [&](function_ref<Value()> branch) {
    return [this, branch](OpBuilder &, Location) {
      Value result = branch();
      scf::YieldOp::create(*this, result ? ValueRange(result) : ValueRange());
    };
  };
  auto op = scf::IfOp::create(*this, condition, yield(onTrue), yield(onFalse));
  return op.getNumResults() == 0 ? Value() : op.getResult(0);
}

static uint64_t bytesOf(VectorType type) {
  return type.getNumElements() * type.getElementTypeBitWidth() / 8;
}

Value KernelBuilder::loadAligned(Value buffer, Value position, int64_t count) {
  if (count == 1)
    return memref::LoadOp::create(*this, buffer, toIndex(position));
  auto type = VectorType::get(count, getElementTypeOrSelf(buffer));
  auto load = vector::LoadOp::create(*this, type, buffer, toIndex(position));
  load.setAlignment(bytesOf(type));
  return load;
}

void KernelBuilder::storeAligned(Value value, Value buffer, Value position) {
  if (auto type = dyn_cast<VectorType>(value.getType()))
    vector::StoreOp::create(*this, value, buffer, toIndex(position))
        .setAlignment(bytesOf(type));
  else
    memref::StoreOp::create(*this, value, buffer, toIndex(position));
}

void KernelBuilder::prefetch(Value buffer, Value address, bool isWrite) {
  constexpr uint32_t intoSecondLevel = 2;
  memref::PrefetchOp::create(*this, buffer, address, isWrite, intoSecondLevel,
                             /*isDataCache=*/true);
}

Value KernelBuilder::multiplyAdd(Value scalar, Value vector,
                                 Value accumulator) {
  return vector::FMAOp::create(*this, broadcastLike(scalar, vector), vector,
                               accumulator);
}

Value KernelBuilder::pack(ValueRange lanes) {
  if (lanes.size() == 1)
    return lanes.front();
  return vector::FromElementsOp::create(
      *this, VectorType::get(int64_t(lanes.size()), lanes.front().getType()),
      lanes);
}

Value KernelBuilder::extract(Value vector, int64_t lane) {
  return vector::ExtractOp::create(*this, vector, lane);
}
