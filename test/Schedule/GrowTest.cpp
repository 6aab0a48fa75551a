#include "RewriteBench/Schedule/Grow.h"
#include "Helpers/Helpers.h"
#include "RewriteBench/Frontend/RandomFunction.h"
#include "RewriteBench/Schedule/Functions.h"
#include "RewriteBench/Trace/LoweringService.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::bench;
using testing::AllOf;
using testing::HasSubstr;

namespace {
struct Grow : testing::Test {
  Grow() {
    DialectRegistry registry;
    llvm::cantFail(registerDialects(registry, {}));
    context = createContext(registry);
  }

  /// The text of `copies` copies, which must be valid.
  std::string grow(StringRef ir, int64_t copies) {
    module = must(parseModule(*context, ir, "test"));
    grown = must(growFunction(kernelOf(*module), copies));
    EXPECT_TRUE(succeeded(verify(*module))) << ir.str();
    return printIR(*module);
  }

  /// Those that are neither dead nor equal to another, less the constants.
  int64_t countSurvivors() {
    PassManager passes(context.get());
    passes.addPass(createCSEPass());
    passes.addPass(createCSEPass());
    EXPECT_TRUE(succeeded(passes.run(*module)));
    int64_t ops = 0;
    kernelOf(*module).getFunctionBody().walk([&](Operation *op) {
      ops += op->getNumOperands() > 0 && !op->hasTrait<OpTrait::IsTerminator>();
    });
    return ops;
  }

  std::string refusalOf(StringRef ir) {
    module = must(parseModule(*context, ir, "test"));
    return errorOf(growFunction(kernelOf(*module), 2));
  }

  std::unique_ptr<MLIRContext> context;
  OwningOpRef<ModuleOp> module;
  GrownFunction grown;
};
} // namespace

TEST_F(Grow, ChainsAResultToTheArgumentThatItComesFrom) {
  EXPECT_THAT(grow(R"(
    func.func @f(%unused: tensor<4xf32>, %t: tensor<4xf32>, %i: index, %x: f32) -> tensor<4xf32> {
      %0 = tensor.insert %x into %t[%i] : tensor<4xf32>
      return %0 : tensor<4xf32>
    })",
                   2),
              AllOf(HasSubstr("%arg3: f32) -> tensor<4xf32> {"),
                    HasSubstr("%inserted = tensor.insert %arg3 into %arg1["),
                    HasSubstr("= tensor.insert %arg3 into %inserted[%arg2]"),
                    HasSubstr("return %inserted_0 :")));
  EXPECT_EQ(grown.layout, CopyLayout::Chained);
  EXPECT_EQ(grown.ops, 2);
}

TEST_F(Grow, KeepsWhatIsOffTheChainDistinctAndAlive) {
  EXPECT_THAT(grow(R"(
    func.func @f(%a: i32, %x: f32 {my.note}) -> (i32, i1) {
      %0 = arith.muli %a, %a : i32
      %1 = arith.cmpf olt, %x, %x : f32
      return %0, %1 : i32, i1
    })",
                   3),
              HasSubstr("%arg3: f32 {my.note}) -> (i32, i1, i1, i1)"));
  EXPECT_EQ(countSurvivors(), 6);
}

TEST_F(Grow, PutsCopiesSideBySideWhereNoTypeFits) {
  grow(R"(
    func.func @f(%a: i32, %b: i32) -> (i64, i32) {
      %0 = arith.addi %a, %b : i32
      %1 = arith.extsi %0 : i32 to i64
      return %1, %a : i64, i32
    })",
       4);
  EXPECT_EQ(grown.layout, CopyLayout::SideBySide);
  // One new argument for each copy is enough.
  EXPECT_EQ(kernelOf(*module).getNumArguments(), 5U);
  EXPECT_EQ(countSurvivors(), 8);
}

TEST_F(Grow, ChainsThroughBuffers) {
  EXPECT_THAT(grow(R"(
    func.func @f(%in: memref<4xf32>, %out: memref<4xf32>) {
      memref.copy %in, %out : memref<4xf32> to memref<4xf32>
      return
    })",
                   2),
              AllOf(HasSubstr("memref.copy %arg0, %arg1"),
                    HasSubstr("memref.copy %arg1, %arg0")));
  EXPECT_EQ(grown.layout, CopyLayout::ThroughMemory);

  grow(R"(
    func.func @f(%m: memref<4xf32>, %i: index) {
      %view = memref.cast %m : memref<4xf32> to memref<?xf32>
      %0 = memref.load %view[%i] : memref<?xf32>
      %1 = arith.negf %0 : f32
      memref.store %1, %view[%i] : memref<?xf32>
      return
    })",
       3);
  EXPECT_EQ(grown.layout, CopyLayout::ThroughMemory);
  EXPECT_EQ(kernelOf(*module).getNumArguments(), 2U);
}

TEST_F(Grow, NeitherOverwritesABufferNorFreesItTwice) {
  EXPECT_THAT(grow(R"(
    func.func @f(%out: memref<f32>, %old: memref<2xi8>, %x: f32) {
      memref.store %x, %out[] : memref<f32>
      memref.dealloc %old : memref<2xi8>
      return
    })",
                   2),
              AllOf(HasSubstr("memref.store %arg2, %arg3[]"),
                    HasSubstr("memref.dealloc %arg4")));
  EXPECT_EQ(grown.layout, CopyLayout::SideBySide);
}

TEST_F(Grow, JoinsSeveralReturns) {
  constexpr StringLiteral branching = R"(
    func.func @f(%a: i32, %c: i1) -> i32 {
      cf.cond_br %c, ^then, ^else
    ^then:
      %0 = arith.muli %a, %a : i32
      return %0 : i32
    ^else:
      return %a : i32
    })";
  grow(branching, 3);
  EXPECT_EQ(grown.layout, CopyLayout::Chained);
  EXPECT_EQ(kernelOf(*module).getBlocks().size(), 10U);
  EXPECT_EQ(countSurvivors(), 3);
}

TEST_F(Grow, StoresTheLooseResultsOfAnLlvmFunction) {
  EXPECT_THAT(grow(R"(
    llvm.func @f(%a: i32, %c: i1) -> i64 {
      %0 = llvm.sext %a : i32 to i64
      llvm.cond_br %c, ^then, ^else
    ^then:
      llvm.return %0 : i64
    ^else:
      %1 = llvm.add %0, %0 : i64
      llvm.return %1 : i64
    })",
                   3),
              AllOf(HasSubstr("!llvm.ptr) -> i64"), HasSubstr("llvm.br"),
                    HasSubstr("llvm.store volatile")));
  EXPECT_EQ(countSurvivors(), 6 + 2);

  grow(R"(
    llvm.func @f(%p: !llvm.ptr, %x: i32) {
      llvm.store %x, %p : i32, !llvm.ptr
      llvm.return
    })",
       3);
  EXPECT_EQ(kernelOf(*module).getNumArguments(), 4U);
}

TEST_F(Grow, SharesTheMemoryThatAGpuFunctionDeclares) {
  EXPECT_THAT(grow(R"(
    gpu.module @m {
      gpu.func @f(%x: f32) workgroup(%w: memref<f32, 3>) kernel {
        memref.store %x, %w[] : memref<f32, 3>
        gpu.return
      }
    })",
                   2),
              AllOf(HasSubstr("memref.store %arg0, %arg2[]"),
                    HasSubstr("memref.store %arg1, %arg2[]")));
}

TEST_F(Grow, TakesAnUnknownTerminatorForTheReturn) {
  context->allowUnregisteredDialects();
  grow(R"(
    func.func @f(%a: i32) -> i32 {
      %0 = "my.step"(%a) : (i32) -> i32
      "my.output"(%0) : (i32) -> ()
    })",
       3);
  EXPECT_EQ(grown.layout, CopyLayout::Chained);
  EXPECT_EQ(grown.ops, 3);
}

TEST_F(Grow, SaysWhyItCannot) {
  EXPECT_EQ(refusalOf("func.func @f() { return }"), "it has no ops");
  EXPECT_EQ(refusalOf("llvm.func @f() { llvm.unreachable }"),
            "it never returns");
  grow("func.func @f() -> i32 { %0 = arith.constant 1 : i32  return %0 : i32 }",
       2);
  EXPECT_EQ(grown.layout, CopyLayout::Repeated);
}

TEST_F(Grow, LosesNoCopyOfARandomFunction) {
  for (uint64_t seed = 0; seed < 200; ++seed) {
    std::string ir = writeRandomFunctions(seed, 1);
    auto survivorsOf = [&](int64_t copies) {
      grow(ir, copies);
      return countSurvivors();
    };
    int64_t one = survivorsOf(1), two = survivorsOf(2), six = survivorsOf(6);
    // Ops on constants alone are merged, so one copy may have more.
    if (one > 0 && grown.layout != CopyLayout::Repeated) {
      EXPECT_GT(two, one) << ir;
      EXPECT_GE(six - two, 4 * (two - one)) << ir;
    }
  }
}
