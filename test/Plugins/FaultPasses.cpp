//===- FaultPasses.cpp ----------------------------------------------------===//
//
// A plugin that plants faults for the tests to catch, and has a toy dialect.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Dialect/UOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/ADT/StringMap.h"

#include <chrono>
#include <csignal>
#include <deque>
#include <sys/mman.h>
#include <thread>
#include <unistd.h>

using namespace mlir;
using namespace mlir::uop;

template <typename Op>
static Op first(func::FuncOp kernel) {
  return *kernel.getOps<Op>().begin();
}

static Value index(OpBuilder &b, int64_t value) {
  return createUniform(b, b.getUnknownLoc(), b.getIndexType(), value);
}

static RangeOp lastReduced(func::FuncOp kernel) {
  return first<ReduceOverOp>(kernel)
      .getRanges()
      .back()
      .getDefiningOp<RangeOp>();
}

static void lengthen(RangeOp range, int64_t by) {
  range.setExtent(range.getExtent() + by);
}

/// Each takes a kernel in index form, and a builder before its first load.
static llvm::StringMap<void (*)(func::FuncOp, OpBuilder &)> faults() {
  using Kernel = func::FuncOp;
  return {
      {"wrong-stride",
       [](Kernel kernel, OpBuilder &b) {
         auto scaled = first<MulOp>(kernel);
         b.setInsertionPoint(scaled);
         scaled.getRhsMutable().set(
             index(b, getIntegerConstant(scaled.getRhs()).value_or(1) - 1));
       }},
      {"drop-mask",
       [](Kernel kernel, OpBuilder &) {
         first<LoadAtOp>(kernel).getGateMutable().clear();
       }},
      {"short-reduction",
       [](Kernel kernel, OpBuilder &) { lengthen(lastReduced(kernel), -1); }},
      {"short-output",
       [](Kernel kernel, OpBuilder &) {
         lengthen(first<RangeOp>(kernel), -1);
       }},
      {"long-output",
       [](Kernel kernel, OpBuilder &) { lengthen(first<RangeOp>(kernel), 1); }},
      {"drop-term",
       [](Kernel kernel, OpBuilder &b) {
         Value keep = NeOp::create(b, kernel.getLoc(), lastReduced(kernel),
                                   index(b, 1234));
         first<LoadAtOp>(kernel).getGateMutable().assign(keep);
       }},
      // Not a fault: the same sum, from every term twice.
      {"twice",
       [](Kernel kernel, OpBuilder &b) {
         auto sum = first<ReduceOverOp>(kernel);
         b.setInsertionPointToStart(&kernel.front());
         sum.getRangesMutable().assign(llvm::to_vector(llvm::concat<Value>(
             ValueRange(
                 RangeOp::create(b, kernel.getLoc(), 99, 2)->getResults()),
             ValueRange(sum.getRanges()))));
         b.setInsertionPointAfter(sum);
         auto half =
             DivOp::create(b, kernel.getLoc(), sum,
                           createUniform(b, kernel.getLoc(), sum.getType(), 2));
         sum.getResult().replaceAllUsesExcept(half, half);
       }},
      {"wild-load",
       [](Kernel kernel, OpBuilder &b) {
         auto load = first<LoadAtOp>(kernel);
         load.getIndexMutable().set(AddOp::create(
             b, kernel.getLoc(), load.getIndex(), index(b, int64_t(1) << 50)));
       }},
      {"reshape-output",
       [](Kernel kernel, OpBuilder &b) {
         auto type = cast<MemRefType>(kernel.getArgument(0).getType());
         kernel.getArgument(0).setType(type.clone({1, type.getNumElements()}));
         kernel.setType(
             b.getFunctionType(kernel.front().getArgumentTypes(), {}));
       }},
      {"no-store",
       [](Kernel kernel, OpBuilder &) { first<StoreAtOp>(kernel).erase(); }},
      {"invalid", [](Kernel kernel,
                     OpBuilder &) { kernel.front().getTerminator()->erase(); }},
      {"crash", [](Kernel, OpBuilder &) { std::raise(SIGSEGV); }},
      {"killed", [](Kernel, OpBuilder &) { std::raise(SIGKILL); }},
      {"hang",
       [](Kernel, OpBuilder &) {
         std::this_thread::sleep_for(std::chrono::hours(1));
       }},
      {"hoard",
       [](Kernel, OpBuilder &) {
         for (std::deque<std::string> hoard; hoard.size() < 8192;)
           hoard.emplace_back(1 << 20, 'x');
       }},
      {"malloc",
       [](Kernel, OpBuilder &) {
         auto *block = static_cast<volatile char *>(std::malloc(1 << 30));
         *block = 1;
         std::free(const_cast<char *>(block));
       }},
      {"mmap",
       [](Kernel, OpBuilder &) {
         if (mmap(nullptr, 1 << 30, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED)
           std::abort();
       }},
      {"unstable",
       [](Kernel kernel, OpBuilder &b) {
         kernel->setAttr("process", b.getIndexAttr(getpid()));
       }},
      {"print",
       [](Kernel, OpBuilder &) { (llvm::outs() << "chatter\n").flush(); }},
  };
}

namespace {
struct FaultPass : PassWrapper<FaultPass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(FaultPass)
  FaultPass() = default;
  FaultPass(const FaultPass &other) : PassWrapper(other) {}

  StringRef getArgument() const override { return "test-fault"; }
  void runOnOperation() override {

    static std::chrono::steady_clock::time_point previous;
    auto now = std::chrono::steady_clock::now();
    auto end = now +
               std::chrono::duration<double, std::micro>(spin.getValue()) +
               (now - std::exchange(previous, now)) * (percent / 100);
    auto kernel = cast<func::FuncOp>(getOperation().getBody()->front());
    if (elements != 0 &&
        cast<MemRefType>(kernel.getArgument(0).getType()).getNumElements() !=
            elements)
      return;
    static int64_t runs = 0;
    if (runs++ < after)
      return;
    while (std::chrono::steady_clock::now() < end) {
    }
    if (kind == "fail") {
      kernel.emitError("planted failure");
      signalPassFailure();
    } else if (!kind.empty()) {
      OpBuilder builder(first<LoadAtOp>(kernel));
      faults().at(kind)(kernel, builder);
    }
  }

  Option<std::string> kind{*this, "kind", llvm::cl::desc("The fault to plant")};
  Option<double> spin{*this, "spin",
                      llvm::cl::desc("Microseconds to spin for")};
  Option<double> percent{
      *this, "percent",
      llvm::cl::desc(
          "Spin for this share of the time since the last test-fault")};
  Option<int64_t> elements{
      *this, "elements",
      llvm::cl::desc("Only in kernels with this many outputs")};
  Option<int64_t> after{
      *this, "after",
      llvm::cl::desc("Only after this many runs in one process")};
};

struct NeverMatches : OpRewritePattern<LoadAtOp> {
  using OpRewritePattern::OpRewritePattern;
  LogicalResult matchAndRewrite(LoadAtOp, PatternRewriter &) const override {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    return failure();
  }
};

struct SlowRulePass : PassWrapper<SlowRulePass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SlowRulePass)
  StringRef getArgument() const override { return "test-slow-rule"; }
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add<NeverMatches>(&getContext());
    if (failed(applyPatternsGreedily(getOperation(), std::move(patterns))))
      signalPassFailure();
  }
};

/// A fault for functions in any dialect.
struct SwapOperandsPass : PassWrapper<SwapOperandsPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SwapOperandsPass)
  SwapOperandsPass() = default;
  SwapOperandsPass(const SwapOperandsPass &other) : PassWrapper(other) {}

  StringRef getArgument() const override { return "test-swap-operands"; }
  void runOnOperation() override {
    getOperation()->walk([&](Operation *op) {
      if (op->getName().getStringRef() == name)
        op->setOperands(0, 2, {op->getOperand(1), op->getOperand(0)});
    });
  }

  Option<std::string> name{*this, "op", llvm::cl::desc("The op's name")};
};

struct ToyDialect : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ToyDialect)
  static StringRef getDialectNamespace() { return "toy"; }
  explicit ToyDialect(MLIRContext *context)
      : Dialect(getDialectNamespace(), context, TypeID::get<ToyDialect>()) {
    allowUnknownOperations();
  }
};
} // namespace

extern "C" LLVM_ATTRIBUTE_WEAK DialectPluginLibraryInfo
mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Toy", LLVM_VERSION_STRING,
          [](DialectRegistry *registry) { registry->insert<ToyDialect>(); }};
}

extern "C" LLVM_ATTRIBUTE_WEAK PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "FaultPasses", LLVM_VERSION_STRING, [] {
            PassRegistration<FaultPass>();
            PassRegistration<SlowRulePass>();
            PassRegistration<SwapOperandsPass>();
          }};
}
