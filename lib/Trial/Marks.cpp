#include "Marks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace mlir;
using namespace mlir::bench::trial;

static constexpr StringLiteral opaqueName = "trial.opaque",
                               exactName = "trial.exact";

Marks::Marks(ModuleOp module)
    : module(module),
      allowedUnknownOps(module.getContext()->allowsUnregisteredDialects()) {
  module.getContext()->allowUnregisteredDialects();
}

Marks::~Marks() {
  module.getContext()->allowUnregisteredDialects(allowedUnknownOps);
}

static bool isInReduction(Operation *op) {
  auto structured = op->getParentOfType<linalg::LinalgOp>();
  return (structured && structured.getNumReductionLoops() > 0) ||
         op->getParentOfType<scf::ReduceOp>();
}

void Marks::markExactOps() {
  auto name = StringAttr::get(module.getContext(), exactName);
  module.walk([&](Operation *op) {
    // LLVM's fptrunc has no fast-math flags here, so leave one that has flags
    // unmarked, and thus inexact.
    if (auto narrowing = dyn_cast<arith::TruncFOp>(op);
        narrowing &&
        narrowing.getFastmath().value_or(arith::FastMathFlags::none) !=
            arith::FastMathFlags::none)
      return;
    if ((isa_and_present<arith::ArithDialect, LLVM::LLVMDialect>(
             op->getDialect()) ||
         isa<math::FmaOp, math::SqrtOp>(op)) &&
        !isa<LLVM::FMulAddOp>(op) &&
        (!isInReduction(op) ||
         isa<arith::ArithIntegerOverflowFlagsInterface>(op)))
      op->setLoc(NameLoc::get(name, op->getLoc()));
  });
}

void Marks::hideOperands() {
  OpBuilder builder(module.getContext());
  auto hide = [&](Value value) {
    OperationState state(value.getLoc(), opaqueName, value, value.getType());
    return builder.create(state)->getResult(0);
  };
  module.walk([&](Operation *op) {
    if (!llvm::is_contained(
            {"affine", "arith", "complex", "index", "math", "scf", "vector"},
            op->getName().getDialectNamespace()) ||
        op->hasTrait<OpTrait::IsTerminator>())
      return;
    // A mask's region holds one op.
    Operation *anchor =
        isa<vector::MaskOp>(op->getParentOp()) ? op->getParentOp() : op;
    auto isPlain = [](Value value) {
      return !isa<TensorType, BaseMemRefType>(value.getType());
    };
    builder.setInsertionPoint(anchor);
    for (OpOperand &operand : op->getOpOperands())
      if (isPlain(operand.get()))
        operand.set(hide(operand.get()));
    builder.setInsertionPointAfter(anchor);
    if (!isPure(op))
      for (Value result : anchor->getResults())
        if (isPlain(result))
          hide(result);
  });
}

static void loosen(Operation *op, OpBuilder &builder) {
  if (auto name = dyn_cast<NameLoc>(op->getLoc());
      name && name.getName() == exactName)
    return;
  // Only a memref's address arithmetic has both flags. Drop them, since the
  // access itself is checked.
  if (auto sum = dyn_cast<LLVM::IntegerOverflowFlagsInterface>(op);
      sum && sum.hasNoSignedWrap() && sum.hasNoUnsignedWrap())
    sum.setOverflowFlags(LLVM::IntegerOverflowFlags::none);
  if (auto flagged = dyn_cast<LLVM::FastmathFlagsInterface>(op)) {
    LLVM::FastmathFlagsAttr flags = flagged.getFastmathAttr();
    op->setAttr(flagged.getFastmathAttrName(),
                builder.getAttr<LLVM::FastmathFlagsAttr>(
                    (flags ? flags.getValue() : LLVM::FastmathFlags::none) |
                    LLVM::FastmathFlags::contract));
  } else if (isa<LLVM::FPTruncOp>(op)) {
    Value wide = op->getOperand(0);
    builder.setInsertionPoint(op);
    op->setOperand(0, LLVM::CallIntrinsicOp::create(
                          builder, op->getLoc(), wide.getType(),
                          builder.getStringAttr("llvm.arithmetic.fence"), wide)
                          .getResult(0));
  }
}

void Marks::finish() {
  OpBuilder builder(module.getContext());
  SmallVector<UnrealizedConversionCastOp> casts;
  module.walk([&](Operation *op) {
    if (op->getName().getStringRef() == opaqueName) {
      op->replaceAllUsesWith(op->getOperands());
      op->erase();
    } else if (auto conversion = dyn_cast<UnrealizedConversionCastOp>(op)) {
      casts.push_back(conversion);
    } else {
      loosen(op, builder);
    }
  });
  reconcileUnrealizedCasts(casts);

  // The translation to LLVM IR folds what is constant.
  module.walk([&](LLVM::ConstantOp constant) {
    Type type = getElementTypeOrSelf(constant.getType());
    if (!type.isIntOrFloat() || !constant->getParentOfType<LLVM::LLVMFuncOp>())
      return;
    builder.setInsertionPointAfter(constant);
    auto frozen = LLVM::FreezeOp::create(builder, constant.getLoc(), constant);
    constant.getResult().replaceAllUsesExcept(frozen, frozen);
  });
}
