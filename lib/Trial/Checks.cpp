#include "Checks.h"

#include "Machine.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::bench::trial;

uint64_t trial::internText(StringRef text) {
  static llvm::StringSet<> texts;
  return llvm::bit_cast<uint64_t>(texts.insert(text).first->getKeyData());
}

static SmallVector<llvm::Type *> typesOf(ArrayRef<llvm::Value *> values) {
  return llvm::to_vector_of<llvm::Type *>(
      llvm::map_range(values, std::mem_fn(&llvm::Value::getType)));
}

llvm::Value *trial::callRoutine(llvm::IRBuilderBase &builder, StringRef name,
                                llvm::Type *result,
                                ArrayRef<llvm::Value *> arguments) {
  auto widened = llvm::map_to_vector(arguments, [&](llvm::Value *value) {
    return value->getType()->isIntegerTy()
               ? builder.CreateZExtOrTrunc(value, builder.getInt64Ty())
               : value;
  });
  return builder.CreateCall(
      builder.GetInsertBlock()->getModule()->getOrInsertFunction(
          name, llvm::FunctionType::get(result, typesOf(widened), false)),
      widened);
}

llvm::Value *Checks::emit(const Twine &name, llvm::Type *result,
                          ArrayRef<llvm::Value *> arguments, Emitter isUsual,
                          Emitter slow) {
  if (!areInline)
    return slow(arguments);
  llvm::Module &module = *builder.GetInsertBlock()->getModule();
  auto *helper = cast<llvm::Function>(
      module
          .getOrInsertFunction(
              ("inline." + name).str(),
              llvm::FunctionType::get(result, typesOf(arguments), false))
          .getCallee());
  if (helper->empty()) {
    helper->setLinkage(llvm::Function::InternalLinkage);
    helper->addFnAttr(llvm::Attribute::AlwaysInline);
    llvm::IRBuilderBase::InsertPointGuard guard(builder);
    llvm::LLVMContext &context = builder.getContext();
    auto block = [&] { return llvm::BasicBlock::Create(context, "", helper); };
    llvm::BasicBlock *entry = block(), *usual = block(), *unusual = block();
    auto parameters = llvm::to_vector_of<llvm::Value *>(
        llvm::make_pointer_range(helper->args()));
    builder.SetInsertPoint(entry);
    builder.CreateCondBr(isUsual(parameters), usual, unusual,
                         llvm::MDBuilder(context).createLikelyBranchWeights());
    builder.SetInsertPoint(usual);
    builder.CreateRet(
        result->isVoidTy() ? nullptr : llvm::Constant::getNullValue(result));
    builder.SetInsertPoint(unusual);
    llvm::Value *value = slow(parameters);
    builder.CreateRet(result->isVoidTy() ? nullptr : value);
  }
  return builder.CreateCall(helper, arguments);
}

void Checks::forbid(StringRef routine, llvm::Value *isWrong, StringRef text) {
  if (isWrong == builder.getFalse())
    return;
  emit(
      routine, builder.getVoidTy(),
      {builder.CreateNot(isWrong), builder.getInt64(internText(text))},
      [](ArrayRef<llvm::Value *> given) { return given[0]; },
      [&](ArrayRef<llvm::Value *> given) {
        llvm::Value *call =
            callRoutine(builder, routine, builder.getVoidTy(), given);
        if (areInline)
          cast<llvm::CallInst>(call)->setDoesNotReturn();
        return call;
      });
}

void Checks::forbid(llvm::Value *isWrong, StringRef text) {
  forbid("rb.require", isWrong, text);
}

void Checks::forbidPoison(llvm::Value *isPoison, StringRef text) {
  forbid("rb.require_defined", isPoison, text);
}

void Checks::step() {
  emit(
      "step", builder.getVoidTy(), {},
      [&](ArrayRef<llvm::Value *>) {
        llvm::Value *counter = builder.CreateIntToPtr(
            builder.getInt64(llvm::bit_cast<uint64_t>(&Machine::stepsLeft)),
            builder.getPtrTy());
        llvm::Value *left = builder.CreateLoad(builder.getInt64Ty(), counter);
        builder.CreateStore(builder.CreateSub(left, builder.getInt64(1)),
                            counter);
        return builder.CreateICmpSGT(left, builder.getInt64(0));
      },
      [&](ArrayRef<llvm::Value *>) {
        return callRoutine(builder, "rb.step", builder.getVoidTy(), {});
      });
}

llvm::Value *Checks::hasState(llvm::Value *pointer, uint64_t bytes,
                              uint8_t mask, uint8_t state) {
  // An address outside the memory is sent to its last bytes, which are unused.
  llvm::Value *offset = builder.CreateBinaryIntrinsic(
      llvm::Intrinsic::umin,
      builder.CreateSub(builder.CreatePtrToInt(pointer, builder.getInt64Ty()),
                        builder.getInt64(memory.base())),
      builder.getInt64(Memory::capacity - bytes));
  llvm::Value *shadow = builder.CreateIntToPtr(
      builder.CreateAdd(offset,
                        builder.getInt64(memory.base() + Memory::shadowOffset)),
      builder.getPtrTy());
  auto each = [&](uint8_t byte) {
    return builder.getInt(APInt::getSplat(8 * bytes, APInt(8, byte)));
  };
  llvm::Value *states = builder.CreateAlignedLoad(builder.getIntNTy(8 * bytes),
                                                  shadow, llvm::Align(1));
  return builder.CreateICmpEQ(builder.CreateAnd(states, each(mask)),
                              each(state));
}

llvm::Value *Checks::scratch(llvm::Type *type) {
  llvm::BasicBlock &entry = builder.GetInsertBlock()->getParent()->front();
  return llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

llvm::Value *Checks::read(llvm::Value *pointer, llvm::Type *shadow,
                          uint64_t laneBytes) {
  auto *vector = dyn_cast<llvm::FixedVectorType>(shadow);
  uint64_t lanes = vector ? vector->getNumElements() : 1;
  llvm::Value *size = builder.getInt64(laneBytes);
  return emit(
      formatStr("read.{0}.{1}", laneBytes, vector ? lanes : 0), shadow, pointer,
      [&](ArrayRef<llvm::Value *> given) {
        return hasState(given[0], lanes * laneBytes,
                        Memory::Readable | Memory::Undefined, Memory::Readable);
      },
      [&](ArrayRef<llvm::Value *> given) {
        if (!vector)
          return builder.CreateIsNotNull(callRoutine(
              builder, "rb.read", builder.getInt64Ty(), {given[0], size}));
        llvm::Type *bytes = vector->getWithNewBitWidth(8);
        llvm::Value *flags = scratch(bytes);
        callRoutine(builder, "rb.read_lanes", builder.getVoidTy(),
                    {given[0], size, builder.getInt64(lanes), flags});
        return builder.CreateIsNotNull(builder.CreateLoad(bytes, flags));
      });
}

void Checks::write(llvm::Value *pointer, llvm::Value *shadow,
                   uint64_t laneBytes) {
  auto *vector = dyn_cast<llvm::FixedVectorType>(shadow->getType());
  uint64_t lanes = vector ? vector->getNumElements() : 1;
  llvm::Value *size = builder.getInt64(laneBytes);
  emit(
      formatStr("write.{0}.{1}", laneBytes, vector ? lanes : 0),
      builder.getVoidTy(), {pointer, shadow},
      [&](ArrayRef<llvm::Value *> given) {
        return builder.CreateAnd(
            hasState(given[0], lanes * laneBytes, 0xFF, Memory::ordinary),
            builder.CreateNot(vector ? builder.CreateOrReduce(given[1])
                                     : given[1]));
      },
      [&](ArrayRef<llvm::Value *> given) {
        if (!vector)
          return callRoutine(builder, "rb.write", builder.getVoidTy(),
                             {given[0], size, given[1]});
        llvm::Type *bytes = vector->getWithNewBitWidth(8);
        llvm::Value *flags = scratch(bytes);
        builder.CreateStore(builder.CreateZExt(given[1], bytes), flags);
        return callRoutine(builder, "rb.write_lanes", builder.getVoidTy(),
                           {given[0], size, builder.getInt64(lanes), flags});
      });
}
