#include "Simplify.h"

#include "Aggregates.h"
#include "Checks.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/CodeGen/ExpandReductions.h"
#include "llvm/CodeGen/ExpandVectorPredication.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Scalar/LowerAtomicPass.h"
#include "llvm/Transforms/Scalar/LowerMatrixIntrinsics.h"
#include "llvm/Transforms/Scalar/ScalarizeMaskedMemIntrin.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::bench::trial;

static SmallVector<llvm::Instruction *> snapshot(llvm::Function &function) {
  return llvm::to_vector(
      llvm::make_pointer_range(llvm::instructions(function)));
}

static void replace(llvm::Instruction *old, llvm::Value *replacement) {
  if (!old->use_empty())
    old->replaceAllUsesWith(replacement);
  old->eraseFromParent();
}

/// With no target, LLVM's own passes take every such intrinsic to be illegal.
static void expandIntrinsics(llvm::Function &function, bool expandsReductions) {
  bool isNeeded = false;
  for (llvm::Instruction *instruction : snapshot(function)) {
    auto *call = dyn_cast<llvm::IntrinsicInst>(instruction);
    isNeeded |= instruction->isAtomic() ||
                (call && call->getCalledFunction()->getName().contains(".v"));
    if (auto *predicated = dyn_cast<llvm::VPIntrinsic>(instruction))
      llvm::expandVectorPredicationIntrinsic(
          *predicated, llvm::TargetTransformInfo(function.getDataLayout()));
  }
  if (!isNeeded)
    return;
  llvm::FunctionAnalysisManager analyses;
  llvm::PassBuilder().registerFunctionAnalyses(analyses);
  llvm::FunctionPassManager passes;
  passes.addPass(llvm::LowerAtomicPass());
  passes.addPass(llvm::LowerMatrixIntrinsicsPass(/*Minimal=*/true));
  passes.addPass(llvm::ScalarizeMaskedMemIntrinPass());
  if (expandsReductions)
    passes.addPass(llvm::ExpandReductionsPass());
  passes.run(function, analyses);
}

/// Calls `visit` with the indices and the address of each scalar or vector
/// within `type`.
static void forEachLeaf(
    llvm::IRBuilder<> &builder, llvm::Type *type, llvm::Value *pointer,
    SmallVector<unsigned> path,
    function_ref<void(ArrayRef<unsigned>, llvm::Type *, llvm::Value *)> visit) {
  if (!type->isAggregateType())
    return visit(path, type, pointer);
  for (path.push_back(0); path.back() < countParts(type); ++path.back())
    forEachLeaf(
        builder, llvm::ExtractValueInst::getIndexedType(type, path.back()),
        builder.CreateConstGEP2_32(type, pointer, 0, path.back()), path, visit);
}

static void splitAggregateAccess(llvm::Instruction *access) {
  llvm::Type *type = llvm::getLoadStoreType(access);
  if (!type->isAggregateType())
    return;
  llvm::IRBuilder<> builder(access);
  auto *store = dyn_cast<llvm::StoreInst>(access);
  llvm::Value *whole =
      store ? store->getValueOperand() : llvm::Constant::getNullValue(type);
  forEachLeaf(builder, type, llvm::getLoadStorePointerOperand(access), {},
              [&](ArrayRef<unsigned> path, llvm::Type *part, llvm::Value *at) {
                if (store)
                  builder.CreateStore(builder.CreateExtractValue(whole, path),
                                      at);
                else
                  whole = builder.CreateInsertValue(
                      whole, builder.CreateLoad(part, at), path);
              });
  replace(access, whole);
}

static Error lowerIntrinsic(llvm::IntrinsicInst *call) {
  llvm::IRBuilder<> builder(call);
  llvm::Module &module = *call->getModule();
  llvm::Type *pointer = builder.getPtrTy(), *none = builder.getVoidTy();
  llvm::Function *callee = call->getCalledFunction();
  bool isOnlyAHint = call->use_empty() &&
                     (call->isAssumeLikeIntrinsic() ||
                      call->getIntrinsicID() == llvm::Intrinsic::prefetch);
  llvm::Value *result = nullptr;
  if (auto *copy = dyn_cast<llvm::MemTransferInst>(call)) {
    callRoutine(builder, "memmove", pointer,
                {copy->getRawDest(), copy->getRawSource(), copy->getLength()});
  } else if (auto *fill = dyn_cast<llvm::MemSetInst>(call)) {
    callRoutine(builder, "memset", pointer,
                {fill->getRawDest(), fill->getValue(), fill->getLength()});
  } else if (call->getIntrinsicID() == llvm::Intrinsic::stacksave) {
    result = callRoutine(builder, "rb.mark", pointer, {});
  } else if (call->getIntrinsicID() == llvm::Intrinsic::stackrestore) {
    callRoutine(builder, "rb.pop", none, call->getArgOperand(0));
  } else if (call->getIntrinsicID() == llvm::Intrinsic::trap) {
    callRoutine(builder, "abort", none, {});
  } else if (isa<llvm::AssumeInst>(call)) {
    builder.CreateCall(module.getOrInsertFunction("rb.guard", none,
                                                  builder.getInt1Ty(),
                                                  builder.getInt64Ty()),
                       {call->getArgOperand(0),
                        builder.getInt64(internText("breaks an assumption"))});
  } else if (call->getIntrinsicID() == llvm::Intrinsic::arithmetic_fence) {
    // The lowering uses this fence to mark an fptrunc as inexact.
    result = call->getArgOperand(0);
    for (llvm::User *user : call->users())
      if (auto *narrowing = dyn_cast<llvm::FPTruncInst>(user))
        narrowing->setHasAllowContract(true);
  } else if (callee->doesNotAccessMemory() && !callee->isTargetIntrinsic()) {
    return Error::success();
  } else if (!isOnlyAHint) {
    return makeError("it uses the intrinsic {0}", callee->getName());
  }
  replace(call, result);
  return Error::success();
}

static void moveStackToMachine(llvm::Function &function) {
  SmallVector<llvm::Instruction *> instructions = snapshot(function);
  auto needsFrame = [](llvm::Instruction *instruction) {
    auto *call = dyn_cast<llvm::CallInst>(instruction);
    llvm::Function *callee = call ? call->getCalledFunction() : nullptr;
    return isa<llvm::AllocaInst>(instruction) ||
           (call && !(callee && callee->isDeclaration()));
  };
  if (llvm::none_of(instructions, needsFrame))
    return;
  llvm::IRBuilder<> builder(instructions.front());
  llvm::Value *mark = callRoutine(builder, "rb.mark", builder.getPtrTy(), {});
  for (llvm::Instruction *instruction : instructions) {
    builder.SetInsertPoint(instruction);
    if (isa<llvm::ReturnInst>(instruction))
      callRoutine(builder, "rb.pop", builder.getVoidTy(), mark);
    if (auto *slot = dyn_cast<llvm::AllocaInst>(instruction))
      replace(slot, callRoutine(builder, "rb.push", slot->getType(),
                                {slot->getArraySize(),
                                 builder.getInt64(
                                     function.getDataLayout().getTypeAllocSize(
                                         slot->getAllocatedType())),
                                 builder.getInt64(slot->getAlign().value())}));
  }
}

/// Most aggregates are descriptors, which are built only to be taken apart.
static void forwardAggregates(llvm::Function &function) {
  for (llvm::Instruction *instruction : snapshot(function)) {
    auto *extract = dyn_cast<llvm::ExtractValueInst>(instruction);
    if (!extract || extract->getType()->isAggregateType())
      continue;
    if (llvm::Value *part = llvm::FindInsertedValue(
            extract->getAggregateOperand(), extract->getIndices()))
      replace(extract, part);
  }
  SmallVector<llvm::Instruction *> instructions = snapshot(function);
  for (llvm::Instruction *instruction : llvm::reverse(instructions))
    if (isa<llvm::InsertValueInst>(instruction) && instruction->use_empty())
      instruction->eraseFromParent();
}

/// A vector of several dimensions has become arrays of vectors.
static uint64_t countLanes(llvm::Type *type) {
  if (type->isArrayTy())
    return countParts(type) * countLanes(type->getArrayElementType());
  return type->isVectorTy() ? countParts(type) : 0;
}

/// Every lane becomes code, which LLVM takes quadratic time to schedule.
static Error checkLanes(llvm::Function &function) {
  constexpr uint64_t mostLanes = 4096;
  for (llvm::Instruction &instruction : llvm::instructions(function))
    if (uint64_t lanes = countLanes(instruction.getType()); lanes > mostLanes)
      return makeError("it has a vector of {0:N} elements, and the limit is "
                       "{1:N}",
                       lanes, mostLanes);
  return Error::success();
}

static Error simplifyFunction(llvm::Function &function,
                              bool expandsReductions) {
  function.setAttributes({});
  llvm::EliminateUnreachableBlocks(function);
  RB_TRY(checkLanes(function));
  // The lowering froze constants, so that translation would not fold them.
  for (llvm::Instruction *instruction : snapshot(function))
    if (isa<llvm::FreezeInst>(instruction) &&
        isa<llvm::Constant>(instruction->getOperand(0)) &&
        llvm::isGuaranteedNotToBeUndefOrPoison(instruction->getOperand(0)))
      replace(instruction, instruction->getOperand(0));
  expandIntrinsics(function, expandsReductions);

  for (llvm::Instruction *instruction : snapshot(function)) {
    auto *call = dyn_cast<llvm::CallInst>(instruction);
    auto *slot = dyn_cast<llvm::AllocaInst>(instruction);
    if ((slot ? slot->getAllocatedType() : instruction->getType())
            ->isScalableTy() ||
        (call && call->getIntrinsicID() == llvm::Intrinsic::vscale))
      return makeError("it uses scalable vectors");
    if (call && call->isInlineAsm())
      return makeError("it uses inline assembly");
    if (isa<llvm::InvokeInst, llvm::VAArgInst>(instruction))
      return makeError("it uses 'llvm.{0}'", instruction->getOpcodeName());
    if (auto *intrinsic = dyn_cast<llvm::IntrinsicInst>(instruction))
      RB_TRY(lowerIntrinsic(intrinsic));
    else if (isa<llvm::LoadInst, llvm::StoreInst>(instruction))
      splitAggregateAccess(instruction);
  }
  forwardAggregates(function);
  moveStackToMachine(function);
  return Error::success();
}

Error trial::simplify(llvm::Module &module, bool expandsReductions) {
  for (llvm::Function &function : module)
    if (!function.isDeclaration())
      RB_TRY(simplifyFunction(function, expandsReductions));
  return Error::success();
}
