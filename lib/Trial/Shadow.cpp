#include "Shadow.h"

#include "Aggregates.h"
#include "Poison.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/InstVisitor.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::bench::trial;

/// `type` with an i1 for each number and pointer.
static llvm::Type *shadowTypeOf(llvm::Type *type) {
  if (auto *array = dyn_cast<llvm::ArrayType>(type))
    return llvm::ArrayType::get(shadowTypeOf(array->getElementType()),
                                array->getNumElements());
  if (auto *record = dyn_cast<llvm::StructType>(type))
    return llvm::StructType::get(
        type->getContext(),
        llvm::map_to_vector(record->elements(), shadowTypeOf));
  return type->getWithNewType(llvm::Type::getInt1Ty(type->getContext()));
}

static llvm::Constant *assemble(llvm::Type *type,
                                ArrayRef<llvm::Constant *> parts) {
  if (auto *array = dyn_cast<llvm::ArrayType>(type))
    return llvm::ConstantArray::get(array, parts);
  if (auto *record = dyn_cast<llvm::StructType>(type))
    return llvm::ConstantStruct::get(record, parts);
  return llvm::ConstantVector::get(parts);
}

/// A constant with zeros in place of its poison, and its shadow.
static std::pair<llvm::Constant *, llvm::Constant *>
splitConstant(llvm::Constant *constant) {
  llvm::Type *type = constant->getType(), *shadow = shadowTypeOf(type);
  if (!isa<llvm::UndefValue, llvm::ConstantAggregate>(constant))
    return {constant, llvm::Constant::getNullValue(shadow)};
  if (isa<llvm::UndefValue>(constant) && !type->isAggregateType())
    return {llvm::Constant::getNullValue(type),
            llvm::Constant::getAllOnesValue(shadow)};
  SmallVector<llvm::Constant *> values, shadows;
  for (unsigned i = 0, count = countParts(type); i < count; ++i)
    std::tie(values.emplace_back(), shadows.emplace_back()) =
        splitConstant(constant->getAggregateElement(i));
  return {assemble(type, values), assemble(shadow, shadows)};
}

static bool isTrusted(llvm::User *user) {
  auto *instruction = dyn_cast<llvm::Instruction>(user);
  return instruction &&
         instruction->hasMetadata(llvm::LLVMContext::MD_nosanitize);
}

namespace {
class Instrumenter : public llvm::InstVisitor<Instrumenter> {
public:
  Instrumenter(llvm::Module &module, const Memory &memory, Role role,
               bool willBeOptimised)
      : module(module), layout(module.getDataLayout()), role(role),
        builder(module.getContext(), llvm::InstSimplifyFolder(layout)),
        checks(builder, memory, willBeOptimised) {}

  void instrument(llvm::Function &function);

  // The builder stands before the instruction, and `inputs` has the shadows of
  // its operands.
  void visitInstruction(llvm::Instruction &instruction);
  void visitBinaryOperator(llvm::BinaryOperator &operation);
  void visitBitCastInst(llvm::BitCastInst &conversion);
  void visitFreezeInst(llvm::FreezeInst &freeze);
  void visitSelectInst(llvm::SelectInst &select);
  void visitExtractValueInst(llvm::ExtractValueInst &extract);
  void visitInsertValueInst(llvm::InsertValueInst &insert);
  void visitExtractElementInst(llvm::ExtractElementInst &extract);
  void visitInsertElementInst(llvm::InsertElementInst &insert);
  void visitShuffleVectorInst(llvm::ShuffleVectorInst &shuffle);
  void visitLoadInst(llvm::LoadInst &load);
  void visitStoreInst(llvm::StoreInst &store);
  void visitCallInst(llvm::CallInst &call);
  void visitReturnInst(llvm::ReturnInst &exit);
  void visitUnreachableInst(llvm::UnreachableInst &);

private:
  /// Also rids a constant operand of its poison.
  llvm::Value *takeShadow(llvm::Use &use);
  /// Whether any lane of `shadow` is set.
  llvm::Value *collapse(llvm::Value *shadow);
  /// `shadow` as one of `type`: lane for lane if they have the same shape.
  llvm::Value *spread(llvm::Value *shadow, llvm::Type *type);
  /// Makes operand `number` a valid lane, and returns whether it was not.
  llvm::Value *confineLane(llvm::Instruction &instruction, unsigned number);
  /// The shadow that memory has for a value of `type`, and the bytes of a lane.
  std::pair<llvm::Type *, uint64_t> lanesInMemory(llvm::Type *type);
  /// Where a shadow of `type` crosses a call, as argument or result `number`.
  llvm::Value *mailbox(llvm::Type *type, unsigned number);

  llvm::Module &module;
  const llvm::DataLayout &layout;
  Role role;
  FoldingBuilder builder;
  Checks checks;
  DenseMap<llvm::Value *, llvm::Value *> shadows;
  DenseMap<std::pair<llvm::Type *, unsigned>, llvm::Value *> mailboxes;
  SmallVector<llvm::Value *> inputs;
};
} // namespace

llvm::Value *Instrumenter::takeShadow(llvm::Use &use) {
  if (auto *constant = dyn_cast<llvm::Constant>(use)) {
    auto [value, shadow] = splitConstant(constant);
    use = value;
    return shadow;
  }
  llvm::Value *known = shadows.lookup(use);
  return known ? known
               : llvm::Constant::getNullValue(shadowTypeOf(use->getType()));
}

llvm::Value *Instrumenter::collapse(llvm::Value *shadow) {
  llvm::Type *type = shadow->getType();
  if (shadow == llvm::Constant::getNullValue(type))
    return builder.getFalse();
  if (!type->isAggregateType())
    return type->isVectorTy() ? builder.CreateOrReduce(shadow) : shadow;
  llvm::Value *any = builder.getFalse();
  for (unsigned i = 0, count = countParts(type); i < count; ++i)
    any =
        builder.CreateOr(any, collapse(builder.CreateExtractValue(shadow, i)));
  return any;
}

llvm::Value *Instrumenter::spread(llvm::Value *shadow, llvm::Type *type) {
  if (shadow->getType() == type)
    return shadow;
  if (auto *vector = dyn_cast<llvm::VectorType>(type))
    return builder.CreateVectorSplat(vector->getElementCount(),
                                     collapse(shadow));
  if (!type->isAggregateType())
    return collapse(shadow);
  llvm::Value *whole = llvm::Constant::getNullValue(type);
  for (unsigned i = 0, count = countParts(type); i < count; ++i)
    whole = builder.CreateInsertValue(
        whole, spread(shadow, llvm::ExtractValueInst::getIndexedType(type, i)),
        i);
  return whole;
}

llvm::Value *Instrumenter::mailbox(llvm::Type *type, unsigned number) {
  llvm::Value *&global = mailboxes[{type, number}];
  if (!global)
    global = new llvm::GlobalVariable(module, type, /*isConstant=*/false,
                                      llvm::GlobalValue::InternalLinkage,
                                      llvm::Constant::getNullValue(type));
  return global;
}

void Instrumenter::visitInstruction(llvm::Instruction &instruction) {
  if (instruction.isTerminator()) {
    if (instruction.getNumSuccessors() > 1)
      checks.forbidPoison(inputs[0], "branches on an undefined value");
    return;
  }
  if (instruction.getType()->isVoidTy())
    return;
  llvm::Type *type = shadowTypeOf(instruction.getType());
  llvm::Value *shadow = builder.getFalse();
  // Scalars come first, so that they are spread over the lanes only once.
  llvm::partition(inputs, [](llvm::Value *input) {
    return !input->getType()->isVectorTy();
  });
  for (llvm::Value *input : inputs) {
    if (!input->getType()->isVectorTy() || input->getType() != type)
      input = spread(collapse(input), shadow->getType());
    shadow = builder.CreateOr(spread(shadow, input->getType()), input);
  }
  shadow = spread(shadow, type);

  builder.SetInsertPoint(instruction.getNextNode());
  if (llvm::Value *makes = emitMakesPoison(builder, instruction);
      makes && makes->getType() == type)
    shadow = builder.CreateOr(shadow, makes);
  shadows[&instruction] = shadow;
  if (isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction)) {
    auto *frozen = builder.Insert(new llvm::FreezeInst(&instruction));
    instruction.replaceUsesWithIf(
        frozen, [&](llvm::Use &use) { return use.getUser() != frozen; });
    shadows[frozen] = shadow;
  }
}

void Instrumenter::visitBinaryOperator(llvm::BinaryOperator &operation) {
  if (operation.isIntDivRem()) {
    llvm::Value *divisor = operation.getOperand(1);
    llvm::Type *type = divisor->getType();
    checks.forbidPoison(collapse(inputs[1]), "divides by an undefined value");
    checks.forbid(collapse(builder.CreateIsNull(divisor)), "divides by zero");
    if (operation.getOpcode() == llvm::Instruction::SDiv ||
        operation.getOpcode() == llvm::Instruction::SRem) {
      llvm::Value *isLeast = builder.CreateICmpEQ(
          operation.getOperand(0),
          llvm::ConstantInt::get(
              type, APInt::getSignedMinValue(type->getScalarSizeInBits())));
      // An undefined dividend could be the least integer too.
      if (role == Role::Reference)
        isLeast = builder.CreateOr(isLeast, inputs[0]);
      checks.forbid(
          collapse(builder.CreateAnd(
              isLeast, builder.CreateICmpEQ(
                           divisor, llvm::Constant::getAllOnesValue(type)))),
          "overflows in a division");
    }
  }
  visitInstruction(operation);
}

void Instrumenter::visitBitCastInst(llvm::BitCastInst &conversion) {
  llvm::Type *from = conversion.getSrcTy(), *to = conversion.getDestTy();
  if (!from->isVectorTy() || !to->isVectorTy() || to->isPtrOrPtrVectorTy())
    return visitInstruction(conversion);
  auto integers = [](llvm::Type *type) {
    return llvm::VectorType::getInteger(cast<llvm::VectorType>(type));
  };
  shadows[&conversion] = builder.CreateIsNotNull(builder.CreateBitCast(
      builder.CreateSExt(inputs[0], integers(from)), integers(to)));
}

// What the reference freezes could be any value, so it cannot be compared.
void Instrumenter::visitFreezeInst(llvm::FreezeInst &freeze) {
  if (role == Role::Reference)
    shadows[&freeze] = inputs[0];
}

void Instrumenter::visitSelectInst(llvm::SelectInst &select) {
  llvm::Value *chosen =
      builder.CreateSelect(select.getCondition(), inputs[1], inputs[2]);
  if (select.getType()->isAggregateType()) {
    shadows[&select] = builder.CreateSelect(
        inputs[0], spread(builder.getTrue(), chosen->getType()), chosen);
    return;
  }
  inputs = {inputs[0], chosen};
  visitInstruction(select);
}

void Instrumenter::visitExtractValueInst(llvm::ExtractValueInst &extract) {
  shadows[&extract] =
      builder.CreateExtractValue(inputs[0], extract.getIndices());
}

void Instrumenter::visitInsertValueInst(llvm::InsertValueInst &insert) {
  shadows[&insert] =
      builder.CreateInsertValue(inputs[0], inputs[1], insert.getIndices());
}

llvm::Value *Instrumenter::confineLane(llvm::Instruction &instruction,
                                       unsigned number) {
  llvm::Value *lane = builder.CreateZExtOrTrunc(instruction.getOperand(number),
                                                builder.getInt64Ty());
  llvm::Value *isOutside = builder.CreateICmpUGE(
      lane, builder.getInt64(countParts(instruction.getOperand(0)->getType())));
  instruction.setOperand(
      number, builder.CreateSelect(isOutside, builder.getInt64(0), lane));
  return builder.CreateOr(isOutside, inputs[number]);
}

void Instrumenter::visitExtractElementInst(llvm::ExtractElementInst &extract) {
  llvm::Value *isLost = confineLane(extract, 1);
  shadows[&extract] = builder.CreateOr(
      builder.CreateExtractElement(inputs[0], extract.getOperand(1)), isLost);
}

void Instrumenter::visitInsertElementInst(llvm::InsertElementInst &insert) {
  llvm::Value *isLost = confineLane(insert, 2);
  shadows[&insert] = builder.CreateOr(
      builder.CreateInsertElement(inputs[0], inputs[1], insert.getOperand(2)),
      spread(isLost, inputs[0]->getType()));
}

void Instrumenter::visitShuffleVectorInst(llvm::ShuffleVectorInst &shuffle) {
  auto mask = llvm::to_vector(shuffle.getShuffleMask());
  SmallVector<llvm::Constant *> areLost;
  for (int &lane : mask) {
    areLost.push_back(builder.getInt1(lane < 0));
    lane = std::max(lane, 0);
  }
  shuffle.setShuffleMask(mask);
  shadows[&shuffle] =
      builder.CreateOr(builder.CreateShuffleVector(inputs[0], inputs[1], mask),
                       llvm::ConstantVector::get(areLost));
}

std::pair<llvm::Type *, uint64_t>
Instrumenter::lanesInMemory(llvm::Type *type) {
  uint64_t bits = layout.getTypeSizeInBits(type->getScalarType());
  if (type->isVectorTy() && bits % 8 == 0)
    return {shadowTypeOf(type), bits / 8};
  return {builder.getInt1Ty(), layout.getTypeStoreSize(type)};
}

void Instrumenter::visitLoadInst(llvm::LoadInst &load) {
  if (isTrusted(&load))
    return;
  checks.forbidPoison(inputs[0], "reads from an undefined address");
  auto [type, laneBytes] = lanesInMemory(load.getType());
  shadows[&load] =
      spread(checks.read(load.getPointerOperand(), type, laneBytes),
             shadowTypeOf(load.getType()));
  load.setAlignment(llvm::Align(1));
}

void Instrumenter::visitStoreInst(llvm::StoreInst &store) {
  checks.forbidPoison(inputs[1], "writes to an undefined address");
  auto [type, laneBytes] = lanesInMemory(store.getValueOperand()->getType());
  checks.write(store.getPointerOperand(), spread(inputs[0], type), laneBytes);
  store.setAlignment(llvm::Align(1));
}

void Instrumenter::visitCallInst(llvm::CallInst &call) {
  llvm::Function *callee = call.getCalledFunction();
  inputs.truncate(call.arg_size());
  call.setAttributes({});
  if (callee && callee->getName() == "rb.guard") {
    checks.forbidPoison(inputs[0], "depends on an undefined value");
    checks.forbid(
        builder.CreateNot(call.getArgOperand(0)),
        llvm::bit_cast<const char *>(
            cast<llvm::ConstantInt>(call.getArgOperand(1))->getZExtValue()));
    return;
  }
  if (callee && callee->isDeclaration()) {
    if (callee->doesNotAccessMemory() || callee->getName() == "rb.disturb")
      return visitInstruction(call);
    for (llvm::Value *input : inputs)
      checks.forbidPoison(collapse(input), "depends on an undefined value");
    return;
  }
  if (!callee || !llvm::all_of(callee->users(), isTrusted))
    for (auto [number, input] : llvm::enumerate(inputs))
      builder.CreateStore(input, mailbox(input->getType(), number));
  if (call.getType()->isVoidTy())
    return;
  builder.SetInsertPoint(call.getNextNode());
  llvm::Type *type = shadowTypeOf(call.getType());
  shadows[&call] = builder.CreateLoad(type, mailbox(type, 0));
}

void Instrumenter::visitReturnInst(llvm::ReturnInst &exit) {
  if (exit.getReturnValue())
    builder.CreateStore(inputs[0], mailbox(inputs[0]->getType(), 0));
}

void Instrumenter::visitUnreachableInst(llvm::UnreachableInst &) {
  checks.forbid(builder.getTrue(), "reaches code that it must not");
}

void Instrumenter::instrument(llvm::Function &function) {
  SmallVector<llvm::Instruction *> instructions;
  for (llvm::BasicBlock *block :
       llvm::ReversePostOrderTraversal<llvm::Function *>(&function))
    llvm::append_range(instructions, llvm::make_pointer_range(*block));

  builder.SetInsertPoint(function.front().getFirstInsertionPt());
  if (!llvm::all_of(function.users(), isTrusted))
    for (llvm::Argument &argument : function.args()) {
      llvm::Type *type = shadowTypeOf(argument.getType());
      shadows[&argument] =
          builder.CreateLoad(type, mailbox(type, argument.getArgNo()));
    }

  SmallVector<std::pair<llvm::PHINode *, llvm::PHINode *>> merges;
  for (llvm::Instruction *instruction : instructions) {
    builder.SetInsertPoint(instruction);
    if (auto *merge = dyn_cast<llvm::PHINode>(instruction)) {
      merges.emplace_back(merge,
                          builder.CreatePHI(shadowTypeOf(merge->getType()), 2));
      shadows[merge] = merges.back().second;
      continue;
    }
    inputs.clear();
    for (llvm::Use &use : instruction->operands())
      inputs.push_back(takeShadow(use));
    visit(instruction);
    instruction->dropPoisonGeneratingAnnotations();
    instruction->dropUnknownNonDebugMetadata(llvm::LLVMContext::MD_nosanitize);
    if (isa<llvm::FPMathOperator>(instruction))
      instruction->copyFastMathFlags(llvm::FastMathFlags());
  }
  for (auto [merge, shadow] : merges)
    for (llvm::Use &use : merge->incoming_values())
      shadow->addIncoming(takeShadow(use), merge->getIncomingBlock(use));

  SmallVector<std::pair<const llvm::BasicBlock *, const llvm::BasicBlock *>>
      backEdges;
  llvm::FindFunctionBackedges(function, backEdges);
  for (const llvm::BasicBlock *latch : llvm::make_first_range(backEdges)) {
    builder.SetInsertPoint(
        const_cast<llvm::BasicBlock *>(latch)->getTerminator());
    checks.step();
  }
}

void trial::addShadows(llvm::Module &module, const Memory &memory, Role role,
                       bool willBeOptimised) {
  Instrumenter instrumenter(module, memory, role, willBeOptimised);
  for (llvm::Function *function :
       llvm::to_vector(llvm::make_pointer_range(module)))
    if (!function->isDeclaration())
      instrumenter.instrument(*function);
  if (llvm::Function *guard = module.getFunction("rb.guard"))
    while (!guard->use_empty())
      cast<llvm::Instruction>(guard->user_back())->eraseFromParent();
}
