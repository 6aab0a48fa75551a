#include "Noise.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace mlir;
using namespace mlir::bench::trial;
using NoisyOp = Noise::Site::Op;

/// A NaN that no op gives. The code turns it into poison.
static constexpr uint64_t anything = 0x7FF8'0000'0000'0ACE;

// Each float op of a noisy run needs these, and `ilogb` and `ldexp` are slow.
static constexpr int exponentBias = 1023, fractionBits = 52;

/// That of 0 or of a subnormal is below that of any normal number.
static int exponentOf(double value) {
  return int(llvm::bit_cast<uint64_t>(std::abs(value)) >> fractionBits) -
         exponentBias;
}

static double powerOfTwo(int exponent) {
  if (exponent <= -exponentBias)
    return std::ldexp(1, exponent);
  return llvm::bit_cast<double>(uint64_t(exponent + exponentBias)
                                << fractionBits);
}

double Noise::push() {
  if (run < 2)
    return run == 0 ? 1 : -1;
  // A branch on this would be mispredicted half of the time.
  return (1 - 2 * int(random.next() % 2)) * strength();
}

/// What rounding took from the exact result, or something of that sign.
static double residualOf(NoisyOp op, double a, double b, double c, double r) {
  switch (op) {
  case NoisyOp::Add:
    return std::abs(a) > std::abs(b) ? (a - r) + b : (b - r) + a;
  case NoisyOp::Multiply:
    return std::fma(a, b, -r);
  case NoisyOp::Divide:
    return std::isinf(b) ? 0 : std::fma(-r, b, a) * std::copysign(1, b);
  case NoisyOp::MultiplyAdd:
    return std::fma(a, b, c - r);
  case NoisyOp::Root:
    return std::fma(-r, r, a);
  default:
    return 0;
  }
}

/// Whether another order of ops might overflow, or lose a value to underflow.
static bool isAtRisk(Noise::Site site, std::initializer_list<double> values) {
  // The range of f16 is so narrow that ordinary values span most of it.
  bool isNarrow = site.maxExponent < 64;
  bool scales = site.op != NoisyOp::Add || site.isAlgebraic;
  int limit = scales && !isNarrow ? site.maxExponent / 4 : site.maxExponent - 2;
  return llvm::any_of(values, [&](double value) {
    if (!std::isfinite(value) || value == 0)
      return site.isAlgebraic && value != 0;
    int exponent = exponentOf(value);
    return exponent > limit || (scales && !isNarrow && exponent < -limit);
  });
}

double Noise::disturb(Site site, double a, double b, double c, double result) {
  // A fast path for the sums and products of reductions, on values far from
  // zero and from overflow, which are most of a long run. It gives what
  // `disturbInGeneral` would.
  int ofA = exponentOf(a), ofB = exponentOf(b), ofResult = exponentOf(result);
  int least = std::min(std::min(ofA, ofB), ofResult),
      most = std::max(std::max(ofA, ofB), ofResult);
  if (!site.isLoose || site.op > NoisyOp::Multiply ||
      std::max(-least, most) > site.maxExponent / 4)
    return disturbInGeneral(site, a, b, c, result);
  int exponent = site.op == NoisyOp::Add ? most : ofResult;
  return result + push() * powerOfTwo(exponent + 1 - site.precision);
}

double Noise::disturbInGeneral(Site site, double a, double b, double c,
                               double result) {
  bool rounds = site.op <= NoisyOp::Narrow;
  if (site.isLoose && (rounds || site.isAlgebraic)) {
    bool overflows = std::isinf(result) && std::isfinite(a + b + c) &&
                     site.op != NoisyOp::Divide;
    if (overflows || isAtRisk(site, {a, b, c, result}))
      return llvm::bit_cast<double>(anything);
  }
  if (std::isnan(result))
    return site.op == NoisyOp::Argument
               ? result
               : llvm::bit_cast<double>(0x7FF8'0000'0000'0000 |
                                        (random.next() << 40));
  if (std::isinf(result))
    return result;

  double largest =
      (2 - powerOfTwo(1 - site.precision)) * powerOfTwo(site.maxExponent);
  auto ulpOf = [&](double value) {
    int exponent = std::max(exponentOf(value), 1 - site.maxExponent);
    return powerOfTwo(exponent + 1 - site.precision);
  };
  double direction = push(), distance = 0;
  if (site.op == NoisyOp::Argument) {
    // Whole numbers often mean more, as in pow(-2, 3).
    distance = result == std::trunc(result) && std::abs(result) < 256
                   ? 0
                   : ulpOf(result);
  } else if (site.op == NoisyOp::Function) {
    // An expansion such as exp(x) - 1 has the absolute error of rounding 1.
    distance = result == 0 && a == 0 ? 0 : 2 * ulpOf(result) + ulpOf(0.5);
  } else if (site.op == NoisyOp::Narrow) {
    distance = site.isLoose && a != result ? ulpOf(result) : 0;
  } else if (site.isLoose && site.op == NoisyOp::Add) {
    distance = a == 0 || b == 0 ? 0 : ulpOf(std::max(std::abs(a), std::abs(b)));
    distance = distance == 0 ? 0 : std::max(distance, ulpOf(result));
  } else if (site.isLoose && rounds) {
    distance = a == 0 ? 0 : ulpOf(std::max(std::abs(result), std::abs(c)));
  } else if (double residual = residualOf(site.op, a, b, c, result);
             residual != 0 && (residual > 0) == (direction > 0)) {
    distance = ulpOf(result);
  }
  if (distance > 0)
    return std::clamp(result + direction * distance, -largest, largest);

  bool hasFreeSign = site.ignoresZeroSign ||
                     (site.isLoose && (rounds || site.isAlgebraic)) ||
                     (site.op == NoisyOp::Choose && a == 0 && b == 0);
  return result == 0 && hasFreeSign ? std::copysign(0, direction) : result;
}

static std::optional<NoisyOp> classifyCall(llvm::CallInst &call) {
  llvm::Function *callee = call.getCalledFunction();
  if (!callee || !callee->isDeclaration() || !callee->doesNotAccessMemory())
    return std::nullopt;
  switch (callee->getIntrinsicID()) {
  case llvm::Intrinsic::fma:
  case llvm::Intrinsic::fmuladd:
    return NoisyOp::MultiplyAdd;
  case llvm::Intrinsic::sqrt:
    return NoisyOp::Root;
  case llvm::Intrinsic::minnum:
  case llvm::Intrinsic::maxnum:
  case llvm::Intrinsic::vector_reduce_fmin:
  case llvm::Intrinsic::vector_reduce_fmax:
    return NoisyOp::Choose;
  case llvm::Intrinsic::fabs:
  case llvm::Intrinsic::copysign:
  case llvm::Intrinsic::floor:
  case llvm::Intrinsic::ceil:
  case llvm::Intrinsic::trunc:
  case llvm::Intrinsic::round:
  case llvm::Intrinsic::roundeven:
  case llvm::Intrinsic::rint:
  case llvm::Intrinsic::nearbyint:
  case llvm::Intrinsic::minimum:
  case llvm::Intrinsic::maximum:
  case llvm::Intrinsic::vector_reduce_fminimum:
  case llvm::Intrinsic::vector_reduce_fmaximum:
    return NoisyOp::Other;
  default:
    return NoisyOp::Function;
  }
}

static std::optional<NoisyOp> classify(llvm::Instruction &instruction) {
  llvm::Type *type = instruction.getType()->getScalarType();
  if (!type->isFloatingPointTy() || type->getPrimitiveSizeInBits() > 64)
    return std::nullopt;
  switch (instruction.getOpcode()) {
  case llvm::Instruction::FAdd:
  case llvm::Instruction::FSub:
    return NoisyOp::Add;
  case llvm::Instruction::FMul:
    return NoisyOp::Multiply;
  case llvm::Instruction::FDiv:
    return NoisyOp::Divide;
  case llvm::Instruction::FPTrunc:
    return NoisyOp::Narrow;
  case llvm::Instruction::FPExt:
  case llvm::Instruction::FNeg:
  case llvm::Instruction::FRem:
    return NoisyOp::Other;
  case llvm::Instruction::Call:
    return classifyCall(cast<llvm::CallInst>(instruction));
  default:
    return std::nullopt;
  }
}

/// Disturbs each lane of `result`. Operands of another shape count as 0.
static llvm::Value *emitDisturbance(llvm::IRBuilder<> &builder,
                                    Noise::Site site,
                                    ArrayRef<llvm::Value *> operands,
                                    llvm::Value *result) {
  if (auto *vector = dyn_cast<llvm::FixedVectorType>(result->getType())) {
    llvm::Value *disturbed = result;
    for (unsigned lane = 0; lane < vector->getNumElements(); ++lane) {
      auto laneOf = [&](llvm::Value *value) {
        return value->getType()->isVectorTy()
                   ? builder.CreateExtractElement(value, lane)
                   : value;
      };
      disturbed = builder.CreateInsertElement(
          disturbed,
          emitDisturbance(builder, site, llvm::map_to_vector(operands, laneOf),
                          laneOf(result)),
          lane);
    }
    return disturbed;
  }
  llvm::Type *wide = builder.getDoubleTy(), *type = result->getType();
  SmallVector<llvm::Value *> arguments{
      builder.getInt64(llvm::bit_cast<uint64_t>(site))};
  for (size_t i = 0; i < 3; ++i)
    arguments.push_back(i < operands.size() &&
                                operands[i]->getType()->isFloatingPointTy()
                            ? builder.CreateFPCast(operands[i], wide)
                            : llvm::ConstantFP::get(wide, 0));
  arguments.push_back(builder.CreateFPCast(result, wide));
  llvm::FunctionCallee routine =
      builder.GetInsertBlock()->getModule()->getOrInsertFunction(
          "rb.disturb", wide, builder.getInt64Ty(), wide, wide, wide, wide);
  llvm::Value *disturbed = builder.CreateCall(routine, arguments);
  llvm::Value *isAnything = builder.CreateICmpEQ(
      builder.CreateBitCast(disturbed, builder.getInt64Ty()),
      builder.getInt64(anything));
  if (!type->isDoubleTy())
    disturbed = builder.CreateFPCast(disturbed, builder.getFloatTy());
  return builder.CreateSelect(isAnything, llvm::PoisonValue::get(type),
                              builder.CreateFPCast(disturbed, type));
}

static void addNoiseTo(llvm::Instruction &instruction, NoisyOp op) {
  llvm::FastMathFlags flags = instruction.getFastMathFlags();
  const llvm::fltSemantics &semantics =
      instruction.getType()->getScalarType()->getFltSemantics();
  bool isAlgebraic =
      flags.allowReassoc() || flags.allowReciprocal() || flags.approxFunc();
  Noise::Site site{op,
                   isAlgebraic || flags.allowContract(),
                   isAlgebraic,
                   flags.noSignedZeros(),
                   int16_t(APFloat::semanticsPrecision(semantics)),
                   int16_t(APFloat::semanticsMaxExponent(semantics))};
  if (op == NoisyOp::Other && !isAlgebraic)
    site.isLoose = false;

  llvm::IRBuilder<> builder(&instruction);
  auto *call = dyn_cast<llvm::CallInst>(&instruction);
  SmallVector<llvm::Value *> operands;
  for (llvm::Use &use : call ? call->args() : instruction.operands()) {
    if (use->getType() == instruction.getType() &&
        (op == NoisyOp::Function || site.ignoresZeroSign)) {
      Noise::Site before = site;
      before.op = op == NoisyOp::Function ? NoisyOp::Argument : NoisyOp::Other;
      before.isLoose = before.isAlgebraic = false;
      use = emitDisturbance(builder, before, {}, use);
    }
    operands.push_back(use);
  }
  if (instruction.getOpcode() == llvm::Instruction::FSub)
    operands[1] = builder.CreateFNeg(operands[1]);

  auto users = llvm::to_vector(llvm::make_pointer_range(instruction.uses()));
  builder.SetInsertPoint(instruction.getNextNode());
  llvm::Value *disturbed =
      emitDisturbance(builder, site, operands, &instruction);
  for (llvm::Use *use : users)
    use->set(disturbed);
}

void mlir::bench::trial::addNoise(llvm::Module &module) {
  SmallVector<std::pair<llvm::Instruction *, NoisyOp>> sites;
  for (llvm::Function &function : module)
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (std::optional<NoisyOp> op = classify(instruction))
        sites.emplace_back(&instruction, *op);
  for (auto [instruction, op] : sites)
    addNoiseTo(*instruction, op);
}
