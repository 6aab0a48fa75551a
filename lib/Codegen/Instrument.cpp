//===- Instrument.cpp -----------------------------------------------------===//
//
// Turning GPU functions into host functions that the simulator can watch.
//
//===----------------------------------------------------------------------===//

#include "Emit.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::bench;

namespace {
class Instrumenter {
public:
  explicit Instrumenter(ModuleOp module)
      : b(ImplicitLocOpBuilder::atBlockEnd(module.getLoc(), module.getBody())),
        access(declare(simAccessSymbol, 5, 1)),
        push(declare(simPushSymbol, 2, 0)),
        execute(declare(simExecuteSymbol, 2, 0)),
        pull(declare(simPullSymbol, 1, 1)),
        barrier(declare(simBarrierSymbol, 1, 0)) {}

  void convert(gpu::GPUFuncOp kernel);

private:
  func::FuncOp declare(StringRef name, size_t arguments, size_t results) {
    auto indices = [&](size_t count) {
      return SmallVector<Type>(count, b.getIndexType());
    };
    auto function = func::FuncOp::create(
        b, name, b.getFunctionType(indices(arguments), indices(results)));
    function.setPrivate();
    return function;
  }
  void watch(Value buffer, OpOperand &index, Type accessed, bool isWrite);
  void interpret(LLVM::InlineAsmOp op);
  void rewrite(Operation *op);

  ImplicitLocOpBuilder b;
  func::FuncOp access, push, execute, pull, barrier;
  Value block, thread, state;
};
} // namespace

void Instrumenter::watch(Value buffer, OpOperand &index, Type accessed,
                         bool isWrite) {
  auto number = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(b, value);
  };
  auto vector = dyn_cast<VectorType>(accessed);
  SmallVector<Value> arguments{
      state, number(cast<BlockArgument>(buffer).getArgNumber()), index.get(),
      number(vector ? vector.getNumElements() : 1), number(isWrite ? 1 : 0)};
  index.set(func::CallOp::create(b, access, arguments).getResult(0));
}

void Instrumenter::interpret(LLVM::InlineAsmOp op) {
  b.setInsertionPoint(op);
  for (Value operand : op.getOperands()) {
    if (operand.getType().isF32())
      operand = arith::BitcastOp::create(b, b.getI32Type(), operand);
    func::CallOp::create(b, push,
                         ValueRange{state, arith::IndexCastUIOp::create(
                                               b, b.getIndexType(), operand)});
  }
  auto known = enumNames(SimInstruction());
  auto *found = llvm::find_if(
      known, [&](StringRef part) { return op.getAsmString().contains(part); });
  assert(found != known.end() && "the simulator does not know the instruction");
  func::CallOp::create(b, execute,
                       ValueRange{state, arith::ConstantIndexOp::create(
                                             b, found - known.begin())});

  auto packed = op.getRes()
                    ? dyn_cast<LLVM::LLVMStructType>(op.getRes().getType())
                    : nullptr;
  SmallVector<Value> results;
  for (Type type :
       packed ? TypeRange(packed.getBody()) : TypeRange(op->getResults())) {
    Value bits = arith::IndexCastUIOp::create(
        b, b.getI32Type(), func::CallOp::create(b, pull, state).getResult(0));
    results.push_back(type.isF32() ? arith::BitcastOp::create(b, type, bits)
                                   : bits);
  }
  if (!packed)
    op->replaceAllUsesWith(results);
  for (Operation *user : llvm::make_early_inc_range(op->getUsers())) {
    user->replaceAllUsesWith(ValueRange(
        results[cast<LLVM::ExtractValueOp>(user).getPosition().front()]));
    user->erase();
  }
  op.erase();
}

void Instrumenter::rewrite(Operation *op) {
  b.setInsertionPoint(op);
  auto replaceWith = [&](ValueRange values) {
    op->replaceAllUsesWith(values);
    op->erase();
  };
  llvm::TypeSwitch<Operation *>(op)
      .Case<memref::LoadOp, vector::LoadOp>([&](auto load) {
        watch(load->getOperand(0), load.getIndicesMutable()[0], load.getType(),
              /*isWrite=*/false);
      })
      .Case<memref::StoreOp, vector::StoreOp>([&](auto store) {
        watch(store->getOperand(1), store.getIndicesMutable()[0],
              store->getOperand(0).getType(), /*isWrite=*/true);
      })
      .Case([&](memref::ExtractAlignedPointerAsIndexOp address) {
        if (auto memory = address.getSource()
                              .getDefiningOp<gpu::DynamicSharedMemoryOp>()) {
          replaceWith(
              arith::ConstantIndexOp::create(b, simSharedBase)->getResults());
          memory.erase();
        }
      })
      .Case([&](gpu::BlockIdOp) { replaceWith(block); })
      .Case([&](gpu::ThreadIdOp) { replaceWith(thread); })
      .Case([&](gpu::BarrierOp) {
        replaceWith(func::CallOp::create(b, barrier, state).getResults());
      })
      .Case([&](gpu::ReturnOp) {
        replaceWith(func::ReturnOp::create(b)->getResults());
      });
}

void Instrumenter::convert(gpu::GPUFuncOp kernel) {
  // Shared buffers are arguments of the body already, after the kernel's own.
  Block &body = kernel.front();
  for (BlockArgument buffer : body.getArguments())
    buffer.setType(MemRefType::Builder(cast<MemRefType>(buffer.getType()))
                       .setMemorySpace({}));
  for (Value *integer : {&block, &thread, &state})
    *integer = body.addArgument(b.getIndexType(), b.getLoc());

  b.setInsertionPointAfter(barrier);
  auto function = func::FuncOp::create(
      b, kernel.getName(), b.getFunctionType(body.getArgumentTypes(), {}));
  function.getBody().takeBody(kernel.getBody());
  function.walk([&](Operation *op) { rewrite(op); });
  SmallVector<LLVM::InlineAsmOp> instructions;
  function.walk([&](LLVM::InlineAsmOp op) { instructions.push_back(op); });
  for (LLVM::InlineAsmOp op : instructions)
    interpret(op);
}

void bench::instrumentForSimulator(ModuleOp module) {
  auto kernels = cast<gpu::GPUModuleOp>(module.getBody()->front());
  Instrumenter instrumenter(module);
  for (gpu::GPUFuncOp kernel : kernels.getOps<gpu::GPUFuncOp>())
    instrumenter.convert(kernel);
  kernels.erase();
}
