#include "Frame.h"

#include "Aggregates.h"
#include "Checks.h"
#include "llvm/IR/Module.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::bench::trial;

namespace {
/// Lays out a frame while it emits the code that reads and writes it.
struct FrameWriter {
  explicit FrameWriter(llvm::Function &function)
      : builder(
            llvm::BasicBlock::Create(function.getContext(), "", &function)) {}

  llvm::Value *load(llvm::Type *type, SmallVector<Slot> &slots, bool isTrusted);
  void store(llvm::Value *value, SmallVector<Slot> &slots);
  /// Adds slots for a scalar or a vector. Returns their address, and the type
  /// that it has there.
  std::pair<llvm::Value *, llvm::Type *> place(llvm::Type *type,
                                               SmallVector<Slot> &slots);

  llvm::IRBuilder<> builder;
  llvm::Value *base = nullptr;
  Frame frame;
};
} // namespace

static void trust(llvm::Instruction *instruction) {
  instruction->setMetadata(llvm::LLVMContext::MD_nosanitize,
                           llvm::MDNode::get(instruction->getContext(), {}));
}

std::pair<llvm::Value *, llvm::Type *>
FrameWriter::place(llvm::Type *type, SmallVector<Slot> &slots) {
  llvm::Type *scalar = type->getScalarType();
  Element element{scalar->isPointerTy() ? 64 : scalar->getScalarSizeInBits(),
                  scalar->isFloatingPointTy() ? &scalar->getFltSemantics()
                                              : nullptr};
  llvm::Value *address =
      builder.CreatePtrAdd(base, builder.getInt64(frame.bytes));
  auto *vector = dyn_cast<llvm::FixedVectorType>(type);
  for (unsigned i = 0; i < (vector ? vector->getNumElements() : 1); ++i) {
    slots.push_back({element, scalar->isPointerTy(), frame.bytes});
    frame.bytes += element.bytes();
  }
  return {address, scalar->isIntegerTy()
                       ? type->getWithNewBitWidth(8 * element.bytes())
                       : type};
}

llvm::Value *FrameWriter::load(llvm::Type *type, SmallVector<Slot> &slots,
                               bool isTrusted) {
  if (type->isAggregateType()) {
    llvm::Value *whole = llvm::Constant::getNullValue(type);
    for (unsigned i = 0; i < countParts(type); ++i)
      whole = builder.CreateInsertValue(
          whole,
          load(llvm::ExtractValueInst::getIndexedType(type, i), slots,
               isTrusted),
          i);
    return whole;
  }
  auto [address, stored] = place(type, slots);
  llvm::LoadInst *value =
      builder.CreateAlignedLoad(stored, address, llvm::Align(1));
  if (isTrusted)
    trust(value);
  return builder.CreateTrunc(value, type);
}

void FrameWriter::store(llvm::Value *value, SmallVector<Slot> &slots) {
  if (value->getType()->isAggregateType()) {
    for (unsigned i = 0; i < countParts(value->getType()); ++i)
      store(builder.CreateExtractValue(value, i), slots);
    return;
  }
  auto [address, stored] = place(value->getType(), slots);
  builder.CreateAlignedStore(builder.CreateZExt(value, stored), address,
                             llvm::Align(1));
}

Frame trial::addEntry(llvm::Function &callee, StringRef name) {
  llvm::LLVMContext &context = callee.getContext();
  auto *entry = llvm::Function::Create(
      llvm::FunctionType::get(llvm::Type::getVoidTy(context),
                              llvm::PointerType::getUnqual(context), false),
      llvm::Function::ExternalLinkage, name, callee.getParent());
  FrameWriter writer(*entry);
  writer.base = entry->getArg(0);
  SmallVector<llvm::Value *> arguments;
  for (llvm::Type *type : callee.getFunctionType()->params())
    arguments.push_back(
        writer.load(type, writer.frame.arguments, /*isTrusted=*/true));
  llvm::CallInst *call = writer.builder.CreateCall(&callee, arguments);
  call->setCallingConv(callee.getCallingConv());
  trust(call);
  if (!call->getType()->isVoidTy())
    writer.store(call, writer.frame.results);
  writer.builder.CreateRetVoid();
  return writer.frame;
}

Frame trial::defineStub(llvm::Function &stub, uint64_t number,
                        llvm::Function *real) {
  FrameWriter writer(stub);
  llvm::IRBuilder<> &builder = writer.builder;
  llvm::AllocaInst *block = builder.CreateAlloca(builder.getInt8Ty());
  writer.base = block;
  auto arguments =
      llvm::to_vector_of<llvm::Value *>(llvm::make_pointer_range(stub.args()));
  for (llvm::Value *argument : arguments)
    writer.store(argument, writer.frame.arguments);
  callRoutine(builder, "rb.external", builder.getVoidTy(),
              {builder.getInt64(number), block});
  llvm::Type *type = stub.getReturnType();
  llvm::Value *result = real ? builder.CreateCall(real, arguments) : nullptr;
  if (!real && !type->isVoidTy())
    result = writer.load(type, writer.frame.results, /*isTrusted=*/false);
  builder.CreateRet(type->isVoidTy() ? nullptr : result);
  block->setOperand(0, builder.getInt64(writer.frame.bytes));
  return writer.frame;
}
