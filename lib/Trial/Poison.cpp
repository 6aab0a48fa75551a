#include "Poison.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace mlir;
using namespace mlir::bench::trial;

namespace {
/// Gathers the ways in which one instruction can make poison.
class PoisonFinder {
public:
  PoisonFinder(FoldingBuilder &builder, llvm::Instruction &instruction)
      : builder(builder), instruction(instruction) {}

  llvm::Value *find();

private:
  void add(llvm::Value *condition);
  void addOverflow(llvm::Intrinsic::ID ifSigned,
                   llvm::Intrinsic::ID ifUnsigned);
  void addShift();
  void addFloatToInteger();
  void addIntrinsic(llvm::IntrinsicInst &call);
  void addFastMath();

  llvm::Value *operand(unsigned number) const {
    return instruction.getOperand(number);
  }

  FoldingBuilder &builder;
  llvm::Instruction &instruction;
  llvm::Value *any = nullptr;
};
} // namespace

void PoisonFinder::add(llvm::Value *condition) {
  auto *lanes = dyn_cast<llvm::VectorType>(instruction.getType());
  if (!lanes && condition->getType()->isVectorTy())
    condition = builder.CreateOrReduce(condition);
  if (lanes && !condition->getType()->isVectorTy())
    condition = builder.CreateVectorSplat(lanes->getElementCount(), condition);
  any = any ? builder.CreateOr(any, condition) : condition;
}

void PoisonFinder::addOverflow(llvm::Intrinsic::ID ifSigned,
                               llvm::Intrinsic::ID ifUnsigned) {
  for (auto [promises, id] :
       {std::pair(instruction.hasNoSignedWrap(), ifSigned),
        std::pair(instruction.hasNoUnsignedWrap(), ifUnsigned)})
    if (promises)
      add(builder.CreateExtractValue(
          builder.CreateIntrinsic(id, operand(0)->getType(),
                                  {operand(0), operand(1)}),
          1));
}

void PoisonFinder::addShift() {
  llvm::Type *type = instruction.getType();
  llvm::Value *isTooFar = builder.CreateICmpUGT(
      operand(1),
      llvm::ConstantInt::get(type, type->getScalarSizeInBits() - 1));
  add(isTooFar);
  instruction.setOperand(
      1,
      llvm::IRBuilder<>(&instruction)
          .CreateBinaryIntrinsic(
              llvm::Intrinsic::umin, operand(1),
              llvm::ConstantInt::get(type, type->getScalarSizeInBits() - 1)));
  auto addUnlessUndone = [&](llvm::Instruction::BinaryOps inverse) {
    // Bypass the folding builder, which would use the flags under test to fold
    // the test away.
    add(builder.CreateICmpNE(builder.Insert(llvm::BinaryOperator::Create(
                                 inverse, &instruction, operand(1))),
                             operand(0)));
  };
  if (instruction.getOpcode() != llvm::Instruction::Shl) {
    if (instruction.isExact())
      addUnlessUndone(llvm::Instruction::Shl);
    return;
  }
  if (instruction.hasNoSignedWrap())
    addUnlessUndone(llvm::Instruction::AShr);
  if (instruction.hasNoUnsignedWrap())
    addUnlessUndone(llvm::Instruction::LShr);
}

void PoisonFinder::addFloatToInteger() {
  bool isSigned = instruction.getOpcode() == llvm::Instruction::FPToSI;
  llvm::Value *whole =
      builder.CreateUnaryIntrinsic(llvm::Intrinsic::trunc, operand(0));
  llvm::Type *type = whole->getType();
  double limit = std::ldexp(
      1.0, int(instruction.getType()->getScalarSizeInBits()) - isSigned);
  // The limit may be infinite in a narrow float.
  add(builder.CreateFCmpUGE(whole, llvm::ConstantFP::get(type, limit)));
  add(builder.CreateFCmpOLT(
      whole, llvm::ConstantFP::get(type, isSigned ? -limit : 0.0)));
  add(builder.CreateFCmpOEQ(whole, llvm::ConstantFP::getInfinity(type, true)));
}

void PoisonFinder::addIntrinsic(llvm::IntrinsicInst &call) {
  llvm::Intrinsic::ID id = call.getIntrinsicID();
  bool isAbs = id == llvm::Intrinsic::abs;
  if ((!isAbs && id != llvm::Intrinsic::ctlz && id != llvm::Intrinsic::cttz) ||
      operand(1) != builder.getTrue())
    return;
  unsigned bits = call.getType()->getScalarSizeInBits();
  add(builder.CreateICmpEQ(
      operand(0), llvm::ConstantInt::get(call.getType(),
                                         isAbs ? APInt::getSignedMinValue(bits)
                                               : APInt(bits, 0))));
  call.setOperand(1, builder.getFalse());
}

void PoisonFinder::addFastMath() {
  llvm::FPClassTest banned =
      (instruction.hasNoNaNs() ? llvm::fcNan : llvm::fcNone) |
      (instruction.hasNoInfs() ? llvm::fcInf : llvm::fcNone);
  if (banned == llvm::fcNone)
    return;
  SmallVector<llvm::Value *> values{&instruction};
  if (!isa<llvm::SelectInst>(instruction))
    llvm::append_range(values, instruction.operand_values());
  // Drop the flags, or the builder would use them to fold the test away.
  instruction.setHasNoNaNs(false);
  instruction.setHasNoInfs(false);
  for (llvm::Value *value : values)
    if (value->getType()->isFPOrFPVectorTy())
      add(builder.createIsFPClass(value, banned));
}

llvm::Value *PoisonFinder::find() {
  using Opcode = llvm::Instruction;
  namespace Intrinsic = llvm::Intrinsic;
  auto addUnlessRestored = [&](Opcode::CastOps extension) {
    llvm::Value *back = builder.Insert(
        llvm::CastInst::Create(extension, &instruction, operand(0)->getType()));
    add(builder.Insert(
        new llvm::ICmpInst(llvm::CmpInst::ICMP_NE, back, operand(0))));
  };
  switch (unsigned opcode = instruction.getOpcode()) {
  case Opcode::Add:
    addOverflow(Intrinsic::sadd_with_overflow, Intrinsic::uadd_with_overflow);
    break;
  case Opcode::Sub:
    addOverflow(Intrinsic::ssub_with_overflow, Intrinsic::usub_with_overflow);
    break;
  case Opcode::Mul:
    addOverflow(Intrinsic::smul_with_overflow, Intrinsic::umul_with_overflow);
    break;
  case Opcode::Shl:
  case Opcode::LShr:
  case Opcode::AShr:
    addShift();
    break;
  case Opcode::SDiv:
  case Opcode::UDiv:
    if (instruction.isExact())
      add(builder.CreateIsNotNull(builder.CreateBinOp(
          opcode == Opcode::SDiv ? Opcode::SRem : Opcode::URem, operand(0),
          operand(1))));
    break;
  case Opcode::Or:
    if (cast<llvm::PossiblyDisjointInst>(instruction).isDisjoint())
      add(builder.CreateIsNotNull(builder.CreateAnd(operand(0), operand(1))));
    break;
  case Opcode::Trunc:
    if (instruction.hasNoSignedWrap())
      addUnlessRestored(Opcode::SExt);
    if (instruction.hasNoUnsignedWrap())
      addUnlessRestored(Opcode::ZExt);
    break;
  case Opcode::ZExt:
  case Opcode::UIToFP:
    if (instruction.hasNonNeg())
      add(builder.CreateIsNeg(operand(0)));
    break;
  case Opcode::FPToSI:
  case Opcode::FPToUI:
    addFloatToInteger();
    break;
  default:
    if (auto *call = dyn_cast<llvm::IntrinsicInst>(&instruction))
      addIntrinsic(*call);
  }
  if (isa<llvm::FPMathOperator>(instruction))
    addFastMath();
  return any;
}

llvm::Value *
mlir::bench::trial::emitMakesPoison(FoldingBuilder &builder,
                                    llvm::Instruction &instruction) {
  return PoisonFinder(builder, instruction).find();
}
