//===- PlantedPtxTest.cpp -------------------------------------------------===//
//
// Faults that are planted in the text of a kernel's PTX are caught.
//
//===----------------------------------------------------------------------===//

#include "Helpers/Helpers.h"
#include "RewriteBench/Frontend/Layers.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace mlir::bench;
using testing::HasSubstr;

namespace {
/// A 3x3 convolution with several tiles and steps, and an epilogue.
class PlantedPtxTest : public testing::Test {
protected:
  void build(Precision precision,
             const std::optional<std::string> &actions = std::nullopt) {
    Network net(*context);
    Tensor x = conv2d(net / "first", net.input("x", {1, 3, 9, 9}), 64, {1});
    x = batchNorm(net / "norm", conv2d(net / "second", x, 72, {3}));
    model = net.finish(conv2d(net / "third", x, 8, {1}));
    schedule = must(scheduleModel(*model, precision));
    index = llvm::find_if(schedule.groups,
                          [](const Group &group) {
                            return group.layers[0] == "second";
                          }) -
            schedule.groups.begin();
    built = buildArms(schedule.groups[index], device->target(), actions);
    ASSERT_EQ(built.fallback, std::nullopt);
    ASSERT_EQ(must(checkArms(*device, schedule, index, built)).status,
              CheckStatus::Match);
  }

  /// What is found once the first match of `pattern` in the candidate's PTX is
  /// replaced.
  std::string plant(StringRef pattern, StringRef replacement) {
    BuiltGroup broken = built;
    std::string &ptx = broken.arms.back().binary->image;
    EXPECT_TRUE(llvm::Regex(pattern).match(ptx)) << pattern.str();
    ptx = llvm::Regex(pattern).sub(replacement, ptx);
    Expected<CheckResult> result = checkArms(*device, schedule, index, broken);
    return result ? result->reason.value_or("") : toString(result.takeError());
  }

  std::unique_ptr<Device> device = must(openDevice(DeviceKind::Sim));
  std::unique_ptr<MLIRContext> context = createContext();
  OwningOpRef<ModuleOp> model;
  Schedule schedule;
  size_t index = 0;
  BuiltGroup built;
};
} // namespace

TEST_F(PlantedPtxTest, InAnF32Kernel) {
  build(Precision::F32, "stage:64x128x8:8x8");
  EXPECT_THAT(plant("(fma.rn.f32[^,]*, %r[0-9]+), (%r[0-9]+), (%r[0-9]+)",
                    "\\1, \\3, \\2"),
              HasSubstr("the candidate is wrong"));
  EXPECT_THAT(plant("bar.sync[^;]*;", ""), HasSubstr("race between"));
  EXPECT_THAT(plant("(\\.shared [^[]*)\\[[0-9]+\\]", "\\1[4096]"),
              HasSubstr("out-of-bounds access"));
}

TEST_F(PlantedPtxTest, InATensorCoreKernel) {
  for (Precision precision :
       {Precision::TF32, Precision::F16, Precision::BF16}) {
    build(precision);
    EXPECT_THAT(
        plant("(sub.rn.f32[^,]*), (%r[0-9]+), (%r[0-9]+)", "\\1, \\3, \\2"),
        HasSubstr("the candidate is wrong"));
    // A's second and third matrices change places.
    EXPECT_THAT(
        plant("(ldmatrix[^,]*), (%r[0-9]+), (%r[0-9]+)", "\\1, \\3, \\2"),
        HasSubstr("the candidate is wrong"));
    EXPECT_THAT(plant("bar.sync[^;]*;", ""), HasSubstr("race"));
    EXPECT_THAT(plant("cp.async.wait_group[^;]*;", ""),
                HasSubstr("race with an asynchronous copy"));
    EXPECT_THAT(plant("(cp.async.wait_group)[^;]*;", "\\1 2;"),
                HasSubstr("race with an asynchronous copy"));
    // As MLIR declares dynamic shared memory if left to itself, and aligned.
    StringRef declaration = "\\.extern \\.shared [^;]*;";
    EXPECT_THAT(plant(declaration, ".shared .b8 __dynamic_shmem__0;"),
                HasSubstr("access at byte 0 of shared '__dynamic_shmem__0'"));
    EXPECT_THAT(
        plant(declaration, ".shared .align 128 .b8 __dynamic_shmem__0;"),
        HasSubstr("out-of-bounds access"));
  }
}

TEST_F(PlantedPtxTest, InAWarpgroupKernelInTf32) {
  build(Precision::TF32, "swap:3:5,wgmma:64x64:3,async-copy");
  EXPECT_THAT(
      plant("(m64n64k8[^}]*}), (%rd[0-9]+), (%rd[0-9]+)", "\\1, \\3, \\2"),
      HasSubstr("the candidate is wrong"));
}

TEST_F(PlantedPtxTest, InAWarpgroupKernel) {
  build(Precision::F16, "swap:3:5,wgmma:64x64:3,async-copy");
  EXPECT_THAT(plant("fence.proxy.async[^;]*;", ""),
              HasSubstr("missing proxy fence"));
  EXPECT_THAT(plant("wgmma.fence[^;]*;", ""), HasSubstr("missing wgmma.fence"));
  EXPECT_THAT(plant("wgmma.wait_group[^;]*;", ""),
              HasSubstr("never waited for"));
  EXPECT_THAT(plant("(wgmma.mma_async[^}]*}), (%rd[0-9]+), (%rd[0-9]+)",
                    "\\1, \\3, \\2"),
              HasSubstr("the candidate is wrong"));
}
