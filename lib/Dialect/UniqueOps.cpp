#include "RewriteBench/Dialect/UniqueOps.h"

#include "RewriteBench/Dialect/UOps.h"

using namespace mlir;
using namespace mlir::uop;

UniqueOps::Key::Key(Block *block, TypedAttr constant)
    : parts{block, TypeID::get<ConstOp>().getAsOpaquePointer(),
            constant.getAsOpaquePointer()} {}

// The result type is part of the key only for a cast. Any other op's follows
// from its operands.
UniqueOps::Key::Key(Block *block, TypeID kind, Type type, ValueRange operands)
    : parts{block, kind.getAsOpaquePointer(), nullptr,
            kind == TypeID::get<CastOp>() ? type.getAsOpaquePointer()
                                          : nullptr} {
  for (size_t index = 0; index < std::min<size_t>(operands.size(), 3); ++index)
    parts[2 + index] = operands[index].getAsOpaquePointer();
}

// Reading the operands through a `ValueRange` takes several times as long.
UniqueOps::Key::Key(Operation *op)
    : parts{op->getBlock(), op->getName().getTypeID().getAsOpaquePointer()} {
  if (auto constant = dyn_cast<ConstOp>(op))
    parts[2] = constant.getProperties().value.getAsOpaquePointer();
  if (isa<CastOp>(op))
    parts[3] = op->getResult(0).getType().getAsOpaquePointer();
  const void **next = &parts[2];
  for (OpOperand &operand : op->getOpOperands().take_front(3))
    *next++ = operand.get().getAsOpaquePointer();
}

unsigned UniqueOps::Key::hash() const {
  uint64_t hash = 0;
  for (const void *part : parts)
    hash = (hash + llvm::bit_cast<uintptr_t>(part)) * 0x9E3779B97F4A7C15;
  return hash >> 32;
}

Operation *UniqueOps::find(const Key &key) const {
  auto found = entries.find_as(key);
  return found == entries.end() ? nullptr : found->op;
}

Operation *UniqueOps::insert(Operation *op) {
  Key key(op);
  return entries.insert_as({op, key.hash()}, key).first->op;
}

void UniqueOps::erase(Operation *op) { entries.erase({op, Key(op).hash()}); }
