#include "Survey.h"

#include "RewriteBench/Dialect/ModuleFile.h"
#include "llvm/Support/Endian.h"

using namespace mlir;
using namespace mlir::bench;

namespace {
/// A small module is walked around every attempt of a pattern, so this uses
/// neither `Operation::walk` nor `OperationFingerPrint`, which are many times
/// slower.
class Surveyor {
public:
  Survey result;

  void addOp(Operation &op) {
    add(&op);
    add(op.getName().getAsOpaquePointer());
    add(op.getLoc().getAsOpaquePointer());
    add(op.getRawDictionaryAttrs().getAsOpaquePointer());
    addProperties(op);
    for (OpOperand &operand : op.getOpOperands())
      add(operand.get().getAsOpaquePointer());
    for (unsigned index = 0; index < op.getNumResults(); ++index)
      add(op.getResult(index).getType().getAsOpaquePointer());
    for (BlockOperand &successor : op.getBlockOperands())
      add(successor.get());
    result.fingerprint *= 0x9E3779B97F4A7C15;
  }

  void visit(Operation &op) {
    addOp(op);
    for (Region &region : op.getRegions()) {
      for (Block &block : region)
        visit(block, isa<ModuleOp>(op));
      add(&region);
    }
  }

private:
  void visit(Block &block, bool isModule) {
    add(&block);
    for (BlockArgument argument : block.getArguments())
      add(argument.getType().getAsOpaquePointer());
    for (Operation &op : block) {
      if (isModule && isTransformScript(&op))
        continue;
      if (!isModule &&
          (&op != &block.back() || !op.hasTrait<OpTrait::IsTerminator>()))
        ++result.ops;
      visit(op);
    }
  }

  void add(uint64_t word) {
    result.fingerprint = llvm::rotl(result.fingerprint, 23) + word;
  }
  void add(const void *pointer) { add(reinterpret_cast<uintptr_t>(pointer)); }

  /// Most properties are one or two attributes, whose bytes say all.
  void addProperties(Operation &op) {
    size_t words = op.getPropertiesStorageSize() / sizeof(uint64_t);
    if (words > 2)
      return add(op.hashProperties());
    const auto *bytes = op.getPropertiesStorage().as<const char *>();
    for (size_t word = 0; word < words; ++word)
      add(llvm::support::endian::read64le(bytes + word * sizeof(uint64_t)));
  }
};
} // namespace

Survey bench::survey(Operation *root) {
  Surveyor surveyor;
  surveyor.visit(*root);
  return surveyor.result;
}

bool bench::isSurveyed(Operation *op, ModuleOp module) {
  for (; op && op != module; op = op->getParentOp())
    if (isa_and_present<ModuleOp>(op->getParentOp()) && isTransformScript(op))
      return false;
  return op;
}

int64_t bench::countOps(ModuleOp module) { return survey(module).ops; }

uint64_t bench::fingerprintAlone(Operation *op) {
  Surveyor surveyor;
  surveyor.addOp(*op);
  return surveyor.result.fingerprint;
}

llvm::hash_code bench::hashStructure(Operation *root) {
  // Values and blocks are numbered as they are first met.
  DenseMap<const void *, size_t> numbers;
  llvm::hash_code hash(0);
  auto add = [&](const auto &...parts) {
    hash = llvm::hash_combine(hash, parts...);
  };
  auto numberOf = [&](const void *pointer) {
    return numbers.try_emplace(pointer, numbers.size()).first->second;
  };
  auto addValues = [&](ValueRange values) {
    add(values.size());
    for (Value value : values)
      add(numberOf(value.getAsOpaquePointer()), value.getType());
  };
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    add(op->getName(), op->getLoc(), op->getRawDictionaryAttrs(),
        op->hashProperties(), numberOf(op->getBlock()));
    addValues(op->getOperands());
    addValues(op->getResults());
    for (Block *successor : op->getSuccessors())
      add(numberOf(successor));
    for (Region &region : op->getRegions())
      for (Block &block : region) {
        add(region.getRegionNumber(), numberOf(&block));
        addValues(block.getArguments());
      }
  });
  return hash;
}
