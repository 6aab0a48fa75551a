//===- CpuKernelsTest.cpp -------------------------------------------------===//
//
// The CPU's default actions keep a kernel's result, whatever the length of its
// rows and of the host's vectors.
//
//===----------------------------------------------------------------------===//

#include "Helpers/Helpers.h"
#include "RewriteBench/Frontend/Indexing.h"
#include "RewriteBench/Frontend/Layers.h"
#include "RewriteBench/Frontend/Windows.h"

using namespace mlir;
using namespace mlir::bench;

using BuildKernels = function_ref<SmallVector<Tensor>(Network &, Chooser &)>;

static void checkDefaultActions(uint64_t seeds, BuildKernels build) {
  std::unique_ptr<Device> device = must(openDevice(DeviceKind::Cpu));
  std::unique_ptr<MLIRContext> context = createContext();
  for (uint64_t seed = 0; seed < seeds; ++seed) {
    // LLVM splits or widens a vector that the host does not have.
    Target target = device->target();
    target.lanes = 4 << seed % 3;
    target.vectorRegisters = target.lanes == 8 ? 16 : 32;
    Chooser choose(seed);
    Network net(*context);
    OwningOpRef<ModuleOp> model = net.finish(build(net, choose));
    Schedule schedule = must(scheduleModel(*model));
    for (auto [index, group] : llvm::enumerate(schedule.groups)) {
      BuiltGroup built = buildArms(group, target);
      SCOPED_TRACE(
          formatStr("seed {0}: {1} with {2}", seed, group.name, built.actions));
      EXPECT_EQ(built.fallback, std::nullopt);
      CheckResult check = must(checkArms(*device, schedule, index, built));
      EXPECT_EQ(check.status, CheckStatus::Match) << check.reason.value_or("");
    }
  }
}

static Slide drawSlide(Chooser &choose, int64_t largest) {
  int64_t size = choose.between(2, largest);
  return {size, choose.between(1, 3), choose.between(1, 2),
          choose.between(0, size - 1), choose.between(0, size - 1)};
}

TEST(CpuKernels, Windows) {
  checkDefaultActions(12, [](Network &net, Chooser &choose) {
    std::array slides{drawSlide(choose, 3), drawSlide(choose, 5)};
    Tensor x = net.input("x", {choose.between(1, 2), 3, choose.between(6, 9),
                               choose.between(10, 70)});
    Tensor weight = net.input("w", {3, 1, slides[0].size, slides[1].size});
    return SmallVector{convolve(x, weight, slides, /*groups=*/3),
                       maxOverWindows(x, slides)};
  });
}

TEST(CpuKernels, WindowsOverShuffledChannels) {
  checkDefaultActions(12, [](Network &net, Chooser &choose) {
    Tensor x =
        net.input("x", {1, 2, 3, choose.between(6, 9), choose.between(6, 20)});
    x = x.permute({0, 2, 1, 3, 4}).reshape({1, 6, x.dim(3), x.dim(4)});
    return SmallVector{
        sumOverWindows(x, {drawSlide(choose, 3), drawSlide(choose, 3)})};
  });
}

TEST(CpuKernels, Rows) {
  checkDefaultActions(18, [](Network &net, Chooser &choose) {
    int64_t rows = choose.between(2, 40),
            length = choose.oneIn(5) ? 3 * choose.between(6000, 7000)
                                     : choose.between(2, 150);
    Tensor x = net.input("x", {length > 150 ? 2 : rows, length});
    auto kind = choose.oneIn(2) ? uop::ReduceKind::Sum : uop::ReduceKind::Max;
    return SmallVector{x.reduce(kind, choose.between(0, 1)),
                       matmul(x, net.input("column", length)),
                       matmul(net.input("row", x.dim(0)), x)};
  });
}

TEST(CpuKernels, ConcatenationsAndPads) {
  checkDefaultActions(12, [](Network &net, Chooser &choose) {
    Shape shape{choose.between(2, 5), choose.between(2, 5),
                choose.between(2, 40)};
    int64_t axis = choose.between(0, 2);
    SmallVector<Tensor> parts;
    for (int64_t part = choose.between(2, 5); part > 0; --part)
      parts.push_back(
          net.input(std::to_string(part),
                    replaceAxis(shape, axis, choose.between(1, 20))));
    Shape before{0, choose.between(0, 1), choose.between(1, 20)},
        after{choose.between(0, 1), 1, choose.between(0, 20)};
    return SmallVector{concat(parts, axis), parts.front().pad(before, after)};
  });
}

TEST(CpuKernels, Products) {
  checkDefaultActions(9, [](Network &net, Chooser &choose) {
    std::array slides{drawSlide(choose, 3), drawSlide(choose, 3)};
    Tensor x = net.input("x", {choose.between(1, 3), choose.between(2, 70),
                               choose.between(5, 9), choose.between(5, 20)});
    Tensor weight = net.input(
        "w", {choose.between(2, 40), x.dim(1), slides[0].size, slides[1].size});
    Tensor rows =
        net.input("rows", {choose.between(2, 30), choose.between(2, 600)});
    return SmallVector{convolve(x, weight, slides),
                       linear(net / "fc", rows, choose.between(2, 200))};
  });
}

TEST(CpuKernels, ASmallKernelIsOneBlock) {
  std::unique_ptr<MLIRContext> context = createContext();
  auto blocksFor = [&](int64_t size) {
    Network net(*context);
    OwningOpRef<ModuleOp> model = net.finish(relu(net.input("x", size)));
    BuiltGroup built = buildArms(must(scheduleModel(*model)).groups.front(),
                                 Target::host(DeviceKind::Cpu));
    return built.arms.back().binary.value_or(Binary()).launches.at(0).blocks;
  };
  EXPECT_EQ(blocksFor(20'000), 1);
  EXPECT_GT(blocksFor(200'000), 8);
}

// Overwriting a buffer shows whether a program reads it, or a copy of it.
TEST(CpuKernels, OnlyConstantBuffersArePackedOnce) {
  std::unique_ptr<Device> device = must(openDevice(DeviceKind::Cpu));
  std::unique_ptr<MLIRContext> context = createContext();
  Network net(*context);
  Tensor weight = (net / "fc").param("weight", {40, 200}, nearOne);
  OwningOpRef<ModuleOp> model =
      net.finish(matmul(net.input("x", {12, 40}), weight));
  Schedule schedule = must(scheduleModel(*model));
  BuiltGroup built = buildArms(schedule.groups.front(), device->target(),
                               "stage:0x32x16:4x16,pack-b");
  auto general =
      must(device->load(built.arms.back().binary.value_or(Binary())));
  NodeBuffers buffers =
      must(NodeBuffers::create(*device, schedule, schedule.firstUse(0),
                               must(ModelData::open(schedule, {}))));
  ArrayRef<DeviceTensor> tensors = buffers.tensors;
  auto outputOf = [&](Program &program) {
    cantFail(runGuarded(*device, program, tensors));
    std::vector<char> staging;
    DeviceSpan output = tensors.front().span;
    return std::string(must(device->read(output, staging)), output.size);
  };
  auto clear = [&](bool isConstant) {
    for (const DeviceTensor &input : tensors.drop_front())
      if (input.isConstant == isConstant)
        cantFail(device->fill(input.span, 0));
  };

  std::string product = outputOf(*general), zeros(product.size(), '\0');
  ASSERT_NE(product, zeros);
  auto specialized = must(general->specialize(tensors));
  clear(/*isConstant=*/true);
  EXPECT_EQ(outputOf(*general), zeros);
  EXPECT_EQ(outputOf(*specialized), product);
  clear(/*isConstant=*/false);
  EXPECT_EQ(outputOf(*specialized), zeros);
}
