#include "Helpers/Helpers.h"
#include "RewriteBench/Codegen/Backend.h"
#include "RewriteBench/Frontend/Models.h"
#include "RewriteBench/Frontend/RandomGraph.h"
#include "RewriteBench/Support/Config.h"
#include "RewriteBench/Support/Files.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Program.h"

using namespace mlir;
using namespace mlir::bench;

static constexpr StringLiteral cudaRoot = REWRITE_BENCH_CUDA_ROOT;

namespace {
/// The parameter is the major version of the compute capability.
class PtxTest : public testing::TestWithParam<int> {
protected:
  void SetUp() override {
    if (cudaRoot.empty())
      GTEST_SKIP() << "built without the CUDA Toolkit";
  }

  /// Assembles both arms of every group. A spill counts as a failure.
  void assemble(ModuleOp model, Precision precision = Precision::F32,
                StringRef only = "",
                const std::optional<std::string> &actions = std::nullopt) {
    Target target = Target::cuda(GetParam(), 0);
    SmallString<128> path;
    ASSERT_FALSE(llvm::sys::fs::createTemporaryFile("kernel", "ptx", path));
    llvm::FileRemover remover(path);
    std::string ptxas = (cudaRoot + "/bin/ptxas").str();
    for (const Group &group : must(scheduleModel(model, precision)).groups) {
      if (!StringRef(group.name).starts_with(only))
        continue;
      BuiltGroup built = buildArms(group, target, actions);
      EXPECT_EQ(built.fallback, std::nullopt) << group.ir;
      std::string architecture =
          StringRef(actions.value_or("")).contains("wgmma") ? "sm_90a"
                                                            : target.processor;
      staged += StringRef(built.plan).starts_with("stage") ? group.count() : 0;
      std::set<std::string> images;
      for (const BuiltArm &arm : built.arms)
        images.insert(arm.binary.value_or(Binary()).image);
      for (const std::string &image : images) {
        cantFail(writeFile(path, image));
        EXPECT_EQ(llvm::sys::ExecuteAndWait(
                      ptxas, {ptxas, "--warning-as-error", "--warn-on-spills",
                              "-arch", architecture, path, "-o", "/dev/null"}),
                  0)
            << group.name;
      }
    }
  }

  std::unique_ptr<MLIRContext> context = createContext();
  int64_t staged = 0;
};
} // namespace

TEST_P(PtxTest, EveryResNet50KernelAssembles) {
  assemble(*findBuiltinModel("resnet50")->build(*context, 64));
  EXPECT_EQ(staged, 53 + 1);
}

TEST_P(PtxTest, TensorCoreKernelsAssemble) {
  OwningOpRef<ModuleOp> model =
      findBuiltinModel("resnet50")->build(*context, 64);
  assemble(*model, GetParam() == 8 ? Precision::TF32 : Precision::F16);
  assemble(*model, Precision::BF16, "r_64_256_14_14_256_3_3",
           GetParam() == 8
               ? std::nullopt
               : std::optional(
                     "swap:4:6,wgmma:128x128:3,async-copy,split-reduce:2"));
  EXPECT_EQ(staged, 54 + 6);
}

TEST_P(PtxTest, EveryOtherKindOfModelAssembles) {
  // The deeper ResNets have only the kernels of these.
  for (StringRef name :
       {"resnet18", "mobilenetv2", "vit-b16", "bert-base", "gpt2", "llama"}) {
    const BuiltinModel *model = findBuiltinModel(name);
    assemble(*model->build(*context, model->defaultBatch));
  }
  EXPECT_GT(staged, 300);
}

TEST_P(PtxTest, RandomKernelsAssemble) {
  for (uint64_t seed = 0; seed < 30; ++seed)
    assemble(*buildRandomGraph(*context, seed + 100 * uint64_t(GetParam())));
}

TEST_P(PtxTest, TheSearchAdmitsWarpTilesOf64By64) {
  Target target = Target::cuda(GetParam(), 0);
  OwningOpRef<ModuleOp> model =
      findBuiltinModel("resnet50")->build(*context, 64);
  int64_t tried = 0;
  for (const Group &group :
       must(scheduleModel(*model, Precision::F16)).groups) {
    // The longest prologue, and the longest epilogue.
    if (!llvm::is_contained({"conv1", "layer3.0.conv3"}, group.layers.front()))
      continue;
    BuiltGroup built =
        buildArms(group, target, "tensor-core:128x128x64:64x64:3,async-copy");
    EXPECT_EQ(built.fallback, std::nullopt);
    EXPECT_LT(built.arms.back().emittedOps, Backend::create(target)->opLimit());
    ++tried;
  }
  EXPECT_EQ(tried, 2);
}

INSTANTIATE_TEST_SUITE_P(Sm, PtxTest, testing::Values(8, 9));
