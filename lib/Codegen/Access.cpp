//===- Access.cpp ---------------------------------------------------------===//
//
// Loads and stores of scalars and vectors.
//
//===----------------------------------------------------------------------===//

#include "Point.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::bench;

static bool isVector(Value value) {
  return value && isa<VectorType>(value.getType());
}

/// Branches on whether the lanes that `mask` enables are neighbours in memory.
/// Testing that at run time serves any index expression, simplified or not.
static Value ifContiguous(KernelBuilder &b, Value index, Value mask,
                          function_ref<Value(Value first)> contiguous,
                          function_ref<Value()> scattered) {
  Value first = b.extract(index, 0);
  Value expected =
      b.consecutive(first, cast<VectorType>(index.getType()).getNumElements());
  Value strays = b.binary<arith::AndIOp>(
      mask, b.binary<arith::CmpIOp>(index, expected, arith::CmpIPredicate::ne));
  return b.ifElse(
      vector::ReductionOp::create(b, vector::CombiningKind::OR, strays),
      scattered, [&] { return contiguous(b.toIndex(first)); });
}

static Value allLanes(KernelBuilder &b, Value like) {
  return b.constant(KernelBuilder::shapedLike(b.getI1Type(), like), 1);
}

static Value maskFor(KernelBuilder &b, Value index, Value gate) {
  return gate ? b.broadcastLike(gate, index) : allLanes(b, index);
}

Value bench::emitGather(KernelBuilder &b, Value buffer, Value index,
                        Value gate) {
  auto type = cast<VectorType>(
      KernelBuilder::shapedLike(getElementTypeOrSelf(buffer), index));
  Value zero = b.toIndex(b.index(0)), mask = maskFor(b, index, gate);
  return vector::GatherOp::create(b, type, buffer, zero, index, mask,
                                  b.constant(type, 0));
}

void bench::emitScatter(KernelBuilder &b, Value value, Value buffer,
                        Value index) {
  Value zero = b.toIndex(b.index(0));
  vector::ScatterOp::create(b, Type(), buffer, zero, index, allLanes(b, index),
                            value);
}

// It loads all that the lanes span, with the elements between them masked off.
Value bench::emitStridedLoad(KernelBuilder &b, Value buffer, Value address,
                             int64_t stride, int64_t count, Value gate) {
  auto type = VectorType::get(count * stride, getElementTypeOrSelf(buffer));
  if (stride == 1 && !gate)
    return vector::LoadOp::create(b, type, buffer, address);
  Value none = b.constant(VectorType::get(count, b.getI1Type()), 0),
        mask = maskFor(b, none, gate);
  auto shuffle = [&](Value x, Value y, int64_t size, auto source) -> Value {
    if (stride == 1)
      return x;
    return vector::ShuffleOp::create(
        b, x, y, llvm::map_to_vector(llvm::seq(size), source));
  };
  mask = shuffle(mask, none, count * stride, [&](int64_t lane) {
    return lane % stride == 0 ? lane / stride : count;
  });
  Value all = vector::MaskedLoadOp::create(b, type, buffer, address, mask,
                                           b.constant(type, 0));
  return shuffle(all, all, count, [&](int64_t lane) { return lane * stride; });
}

Value bench::emitLoad(KernelBuilder &b, Value buffer, Value index, Value gate) {
  Type element = getElementTypeOrSelf(buffer);
  if (!isVector(index) && !isVector(gate)) {
    auto load = [&]() -> Value {
      return memref::LoadOp::create(b, buffer, b.toIndex(index));
    };
    return gate ? b.ifElse(gate, load, [&] { return b.constant(element, 0); })
                : load();
  }
  Value mask = maskFor(b, index, gate);
  index = b.broadcastLike(index, mask);
  int64_t count = cast<VectorType>(index.getType()).getNumElements();
  return ifContiguous(
      b, index, mask,
      [&](Value first) {
        return emitStridedLoad(b, buffer, first, 1, count,
                               gate ? mask : nullptr);
      },
      [&] { return emitGather(b, buffer, index, mask); });
}

void bench::emitWrite(KernelBuilder &b, Value value, Value buffer,
                      Value index) {
  if (!isVector(index) && !isVector(value)) {
    memref::StoreOp::create(b, value, buffer, b.toIndex(index));
    return;
  }
  index = b.broadcastLike(index, value);
  value = b.broadcastLike(value, index);
  Value mask = allLanes(b, index);
  ifContiguous(
      b, index, mask,
      [&](Value first) {
        vector::StoreOp::create(b, value, buffer, first);
        return Value();
      },
      [&] {
        emitScatter(b, value, buffer, index);
        return Value();
      });
}
