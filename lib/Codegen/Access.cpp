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
                          function_ref<Value(Value zero)> scattered) {
  Value first = b.extract(index, 0);
  Value expected =
      b.consecutive(first, cast<VectorType>(index.getType()).getNumElements());
  Value strays = b.binary<arith::AndIOp>(
      mask, b.binary<arith::CmpIOp>(index, expected, arith::CmpIPredicate::ne));
  return b.ifElse(
      vector::ReductionOp::create(b, vector::CombiningKind::OR, strays),
      [&] { return scattered(b.toIndex(b.index(0))); },
      [&] { return contiguous(b.toIndex(first)); });
}

static Value allLanes(KernelBuilder &b, Value like) {
  return b.constant(KernelBuilder::shapedLike(b.getI1Type(), like), 1);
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
  Value mask = gate ? b.broadcastLike(gate, index) : allLanes(b, index);
  index = b.broadcastLike(index, mask);
  Value zeros = b.constant(KernelBuilder::shapedLike(element, index), 0);
  return ifContiguous(
      b, index, mask,
      [&](Value first) {
        return vector::MaskedLoadOp::create(b, zeros.getType(), buffer, first,
                                            mask, zeros);
      },
      [&](Value zero) {
        return vector::GatherOp::create(b, cast<VectorType>(zeros.getType()),
                                        buffer, zero, index, mask, zeros);
      });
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
      [&](Value zero) {
        vector::ScatterOp::create(b, Type(), buffer, zero, index, mask, value);
        return Value();
      });
}
