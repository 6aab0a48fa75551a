#include "Foo.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

#include <chrono>
#include <csignal>
#include <thread>

using namespace mlir;
using foo::Fault;

namespace {
/// Written as `foo.add %a, %b : i32`, which no other program can parse.
template <typename Self>
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): MLIR makes ops.
class FooOp : public Op<Self, OpTrait::OneResult, OpTrait::VariadicOperands,
                        OpTrait::SameOperandsAndResultType,
                        MemoryEffectOpInterface::Trait> {
public:
  using FooOp::Op::Op;

  static ArrayRef<StringRef> getAttributeNames() { return {}; }
  void getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &) {}

  static Value create(OpBuilder &builder, ValueRange operands) {
    OperationState state(operands.front().getLoc(), Self::getOperationName(),
                         operands, operands.front().getType());
    return builder.create(state)->getResult(0);
  }

  static ParseResult parse(OpAsmParser &parser, OperationState &state) {
    SmallVector<OpAsmParser::UnresolvedOperand> operands;
    Type &type = state.types.emplace_back();
    return failure(parser.parseOperandList(operands, Self::arity) ||
                   parser.parseColonType(type) ||
                   parser.resolveOperands(operands, type, state.operands));
  }

  void print(OpAsmPrinter &printer) {
    printer << ' ' << this->getOperands() << " : "
            << this->getOperand(0).getType();
  }
};

struct AddOp : FooOp<AddOp> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(AddOp)
  using FooOp::FooOp;
  static constexpr int arity = 2;
  static StringRef getOperationName() { return "foo.add"; }
};

struct MulOp : FooOp<MulOp> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(MulOp)
  using FooOp::FooOp;
  static constexpr int arity = 2;
  static StringRef getOperationName() { return "foo.mul"; }
};

struct NegOp : FooOp<NegOp> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(NegOp)
  using FooOp::FooOp;
  static constexpr int arity = 1;
  static StringRef getOperationName() { return "foo.neg"; }
};

struct FooDialect : Dialect {
  explicit FooDialect(MLIRContext *context)
      : Dialect(getDialectNamespace(), context, TypeID::get<FooDialect>()) {
    addOperations<AddOp, MulOp, NegOp>();
  }
  static StringRef getDialectNamespace() { return "foo"; }
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(FooDialect)
};

/// -(-x) = x
struct DoubleNegation : OpRewritePattern<NegOp> {
  using OpRewritePattern::OpRewritePattern;
  LogicalResult matchAndRewrite(NegOp op,
                                PatternRewriter &rewriter) const override {
    auto inner = op.getOperand(0).getDefiningOp<NegOp>();
    if (inner)
      rewriter.replaceOp(op, inner.getOperand(0));
    return success(inner);
  }
};

/// -(a + b) = -a + -b
struct NegationOfSum : OpRewritePattern<NegOp> {
  NegationOfSum(MLIRContext *context, Fault fault)
      : OpRewritePattern(context), fault(fault) {}

  LogicalResult matchAndRewrite(NegOp op,
                                PatternRewriter &rewriter) const override {
    auto sum = op.getOperand(0).getDefiningOp<AddOp>();
    if (!sum)
      return failure();
    if (fault == Fault::Crash)
      std::raise(SIGSEGV);
    if (fault == Fault::Hang)
      std::this_thread::sleep_for(std::chrono::hours(1));
    Value left = NegOp::create(rewriter, sum.getOperand(0)),
          right = sum.getOperand(1);
    if (fault != Fault::Rewrite)
      right = NegOp::create(rewriter, right);
    rewriter.replaceOp(op, AddOp::create(rewriter, {left, right}));
    return success();
  }

  Fault fault;
};

struct SimplifyPass : PassWrapper<SimplifyPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SimplifyPass)
  explicit SimplifyPass(const Fault &fault) : fault(fault) {}
  StringRef getArgument() const override { return "foo-simplify"; }

  void runOnOperation() override {
    using Clock = std::chrono::steady_clock;
    Clock::time_point start = Clock::now();
    RewritePatternSet patterns(&getContext());
    patterns.add<DoubleNegation>(&getContext());
    patterns.add<NegationOfSum>(&getContext(), fault);
    std::ignore = applyPatternsGreedily(getOperation(), std::move(patterns));
    if (fault != Fault::Slow)
      return;
    // It takes 20% longer.
    Clock::time_point end = start + (Clock::now() - start) * 6 / 5;
    while (Clock::now() < end)
      continue;
  }

  const Fault &fault;
};

template <typename From, typename To>
struct LowerBinary : OpRewritePattern<From> {
  using OpRewritePattern<From>::OpRewritePattern;
  LogicalResult matchAndRewrite(From op,
                                PatternRewriter &rewriter) const override {
    rewriter.replaceOpWithNewOp<To>(op, op.getOperand(0), op.getOperand(1));
    return success();
  }
};

struct LowerNegation : OpRewritePattern<NegOp> {
  LowerNegation(MLIRContext *context, Fault fault)
      : OpRewritePattern(context), minuend(fault == Fault::Lowering) {}

  LogicalResult matchAndRewrite(NegOp op,
                                PatternRewriter &rewriter) const override {
    Value x = op.getOperand(0);
    rewriter.replaceOpWithNewOp<arith::SubIOp>(
        op,
        arith::ConstantIntOp::create(rewriter, op.getLoc(), x.getType(),
                                     minuend),
        x);
    return success();
  }

  int64_t minuend;
};

struct LowerPass : PassWrapper<LowerPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(LowerPass)
  explicit LowerPass(const Fault &fault) : fault(fault) {}
  StringRef getArgument() const override { return "foo-to-arith"; }
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<arith::ArithDialect>();
  }

  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add<LowerBinary<AddOp, arith::AddIOp>,
                 LowerBinary<MulOp, arith::MulIOp>>(&getContext());
    patterns.add<LowerNegation>(&getContext(), fault);
    ConversionTarget target(getContext());
    target.addIllegalDialect<FooDialect>();
    target.addLegalDialect<arith::ArithDialect>();
    if (failed(applyPartialConversion(getOperation(), target,
                                      std::move(patterns))))
      signalPassFailure();
  }

  const Fault &fault;
};
} // namespace

void foo::registerDialect(DialectRegistry &registry) {
  registry.insert<FooDialect>();
}

void foo::registerPasses(const Fault &fault) {
  registerPass([&] { return std::make_unique<SimplifyPass>(fault); });
  registerPass([&] { return std::make_unique<LowerPass>(fault); });
}
