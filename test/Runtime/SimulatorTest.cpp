#include "Helpers/Helpers.h"
#include "RewriteBench/Codegen/Compile.h"
#include "RewriteBench/Execute/Memory.h"

using namespace mlir;
using namespace mlir::bench;
using testing::HasSubstr;

/// Runs `body` in two blocks of four threads, and returns what went wrong.
static std::string simulate(StringRef body) {
  std::unique_ptr<MLIRContext> context = createCodegenContext();
  std::string text = formatStr(R"(
    !shared = memref<8xf32, #gpu.address_space<workgroup>>
    gpu.module @kernels {{
      gpu.func @kernel(%out: memref<8xf32>) workgroup(%shared: !shared) kernel {{
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %c4 = arith.constant 4 : index
        %one = arith.constant 1.0 : f32
        %block = gpu.block_id x
        %me = gpu.thread_id x
        %neighbour = arith.xori %me, %c1 : index
        %first = arith.muli %block, %c4 : index
        %global = arith.addi %first, %me : index
        {0}
        gpu.return
      }
    })",
                               body);
  std::unique_ptr<Device> device = must(openDevice(DeviceKind::Sim));
  EmittedKernel kernel{must(parseModule(*context, text, "test")),
                       {"", {{"kernel", 2, 4, {32}}}}};
  std::unique_ptr<Program> program = must(device->load(
      must(compileKernel(std::move(kernel), device->target(), {}))));
  GuardedSlot slot = must(GuardedSlot::create(*device, 32));
  return toString(program->run(slot.tensor({DType::F32, {8}})));
}

static std::string exchange(StringRef between, StringRef after = "") {
  return simulate(formatStr(R"(memref.store %one, %shared[%me] : !shared
                               {0}
                               %v = memref.load %shared[%neighbour] : !shared
                               memref.store %v, %out[%global] : memref<8xf32>
                               {1})",
                            between, after));
}

TEST(Simulator, AcceptsAnExchangeAcrossABarrier) {
  EXPECT_EQ(exchange("gpu.barrier"), "");
}

TEST(Simulator, FindsAReadBeforeTheBarrier) {
  EXPECT_EQ(exchange(""), "uninitialised read at element 1 of shared buffer 0, "
                          "by thread 0 of block 0");
}

TEST(Simulator, FindsAWriteWhileOthersRead) {
  EXPECT_THAT(
      exchange("gpu.barrier", "memref.store %one, %shared[%me] : !shared"),
      HasSubstr("race between"));
}

TEST(Simulator, FindsWritesThatCollide) {
  EXPECT_THAT(simulate("memref.store %one, %shared[%c0] : !shared"),
              HasSubstr("race between two writes"));
  EXPECT_THAT(simulate("memref.store %one, %out[%me] : memref<8xf32>"),
              HasSubstr("by thread 0 of block 1"));
}

TEST(Simulator, FindsAnAccessOutOfBounds) {
  EXPECT_THAT(simulate(R"(%next = arith.addi %global, %c1 : index
                          memref.store %one, %out[%next] : memref<8xf32>)"),
              HasSubstr("out-of-bounds access at element 8 of buffer 0"));
}

TEST(Simulator, FindsAMisalignedVector) {
  EXPECT_THAT(
      simulate("%v = vector.load %shared[%c1] : !shared, vector<4xf32>"),
      HasSubstr("misaligned"));
}

TEST(Simulator, FindsABarrierThatSomeThreadsSkip) {
  EXPECT_THAT(simulate(R"(%is = arith.cmpi eq, %me, %c0 : index
                          scf.if %is { gpu.barrier })"),
              HasSubstr("only 1 of the 4 threads"));
}
