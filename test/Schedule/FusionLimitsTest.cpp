#include "Helpers/Helpers.h"
#include "RewriteBench/Frontend/Backward.h"
#include "RewriteBench/Frontend/Indexing.h"
#include "RewriteBench/Frontend/Layers.h"

using namespace mlir;
using namespace mlir::bench;

/// Builds a graph of about `size` steps.
using GrowingGraph = Tensor (*)(Network &net, int64_t size);

static SmallVector<Tensor> manyInputs(Network &net, int64_t count) {
  SmallVector<Tensor> inputs;
  for (int64_t index : llvm::seq(count))
    inputs.push_back(net.input(formatStr("x{0}", index), {6, 10}));
  return inputs;
}

/// No two of these merge.
static Tensor shuffled(const Tensor &x) {
  return x.permute({1, 0}).reshape({6, 10});
}

template <typename Step>
static Tensor repeated(Network &net, int64_t count, Step step) {
  Tensor first = net.input("x", {6, 10}), x = first;
  while (count-- > 0)
    x = step(x, first);
  return x;
}

static const std::map<std::string, GrowingGraph> growingGraphs{
    {"concat", [](Network &net,
                  int64_t size) { return concat(manyInputs(net, size), 1); }},
    {"sum",
     [](Network &net, int64_t size) {
       SmallVector<Tensor> inputs = manyInputs(net, size);
       return std::accumulate(inputs.begin() + 1, inputs.end(), inputs.front());
     }},
    {"split and concat",
     [](Network &net, int64_t size) {
       Tensor x = net.input("x", {size, 4}).apply<uop::ExpOp>();
       SmallVector<Tensor> rows;
       for (int64_t row : llvm::reverse(llvm::seq(size)))
         rows.push_back(slice(x, 0, row, 1));
       return concat(rows, 0);
     }},
    {"views",
     [](Network &net, int64_t size) {
       return repeated(net, size, [](Tensor x, Tensor) { return shuffled(x); });
     }},
    {"pads and slices",
     [](Network &net, int64_t size) {
       return repeated(net, size, [](Tensor x, Tensor) {
         return shuffled(padOrCrop(x, {0, 1}, {0, -1}));
       });
     }},
    {"views and sums",
     [](Network &net, int64_t size) {
       return repeated(net, size, [](Tensor x, Tensor first) {
         return shuffled(x) + first;
       });
     }},
    {"diamonds of views", [](Network &net, int64_t size) {
       return repeated(
           net, size, [](Tensor x, Tensor) { return shuffled(x) + x.flip(1); });
     }}};

namespace {
struct LoweredSize {
  /// The lines of both arms' index forms, for the largest kernel, and for all
  /// kernels on all of their elements.
  size_t largest = 0;
  double work = 0;
};
} // namespace

static LoweredSize lowerGrown(GrowingGraph build, int64_t size,
                              bool isBackward = false) {
  std::unique_ptr<MLIRContext> context = createContext();
  Network net(*context);
  OwningOpRef<ModuleOp> model = net.finish(build(net, size));
  if (isBackward)
    cantFail(differentiate(*model));
  Schedule schedule = must(scheduleModel(*model));
  LoweredSize result;
  for (auto [index, group] : llvm::enumerate(schedule.groups)) {
    size_t lines = 0;
    for (StringRef pipeline : {"uop-lower-direct", "uop-graph-rewrite"})
      lines += StringRef(lowerWith(*context, pipeline, group.ir).indexIr)
                   .count('\n');
    const Buffer &output =
        schedule.buffers[schedule.firstUse(index).buffers.front()];
    result.largest = std::max(result.largest, lines);
    result.work +=
        double(lines) * double(group.count()) * double(output.spec.elements());
  }
  return result;
}

TEST(FusionLimits, KeepKernelsBoundedAndWorkLinear) {
  for (const auto &[name, build] : growingGraphs) {
    LoweredSize small = lowerGrown(build, 200), large = lowerGrown(build, 800);
    EXPECT_LT(large.largest, small.largest * 3 / 2) << name;
    EXPECT_LT(large.work, 6 * small.work) << name;
  }
}

TEST(FusionLimits, KeepTheGradientOfASplitFromGrowingQuadratically) {
  GrowingGraph build = growingGraphs.at("split and concat");
  EXPECT_LT(lowerGrown(build, 400, /*isBackward=*/true).work,
            8 * lowerGrown(build, 100, /*isBackward=*/true).work);
}

TEST(FusionLimits, LeaveADenseBlockInOneKernel) {
  std::unique_ptr<MLIRContext> context = createContext();
  Network net(*context);
  SmallVector<Tensor> inputs = manyInputs(net, 49);
  Tensor scale = net.input("scale", 490);
  OwningOpRef<ModuleOp> model = net.finish(relu(concat(inputs, 1) * scale));
  EXPECT_EQ(must(scheduleModel(*model)).count(Node::Kind::Kernel), 1);
}

TEST(FusionLimits, DoNotStoreTheTermsOfAProduct) {
  std::unique_ptr<MLIRContext> context = createContext();
  Network net(*context);
  Tensor x = net.input("x", {32, 32}), y = x;
  // The limit on ops falls on every op of a product in turn.
  for (int length = 500; length < 520; ++length) {
    y = matmul(y, x);
    for (int step = 0; step < length; ++step)
      y = -y;
  }
  OwningOpRef<ModuleOp> model = net.finish(y);
  for (const Buffer &buffer : must(scheduleModel(*model)).buffers)
    EXPECT_EQ(buffer.spec.elements(), x.elements());
}

TEST(FusionLimits, LeaveAConcatEveryBit) {
  std::unique_ptr<Device> device = must(openDevice(DeviceKind::Cpu));
  // Minus zero, and NaNs: quiet, negative and signalling. Kernels widen f16,
  // which may make a signalling NaN quiet.
  const std::map<DType, std::array<uint64_t, 4>> patterns{
      {DType::F16, {0x8000, 0x7FFD, 0xFFF9, 0x7E01}},
      {DType::BF16, {0x8000, 0x7FFD, 0xFFF9, 0x7F81}},
      {DType::F32, {0x80000000, 0x7FFFFFFD, 0xFFFFFFF9, 0x7F800001}},
      {DType::F64, {1ULL << 63, ~0ULL >> 1, ~6ULL, 0x7FF0000000000001}}};
  for (const auto &[dtype, elements] : patterns) {
    std::string bytes;
    for (uint64_t bits : elements)
      bytes.append(reinterpret_cast<const char *>(&bits), byteWidth(dtype));

    std::unique_ptr<MLIRContext> context = createContext();
    Network net(*context);
    Tensor part = net.input("x", 1).constant({{dtype, {4}}, bytes.data()});
    int64_t count = dtype == DType::F32 ? 70 : 3;
    OwningOpRef<ModuleOp> model =
        net.finish(concat(SmallVector<Tensor>(count, part), 0));
    Schedule schedule = must(scheduleModel(*model));
    std::string expected;
    while (count-- > 0)
      expected += bytes;
    for (StringRef pipeline : {"uop-lower-direct", "uop-graph-rewrite"})
      EXPECT_EQ(
          must(runSchedule(*device, device->target(), schedule,
                           must(ModelData::open(schedule, {})), pipeline, 0))[0]
              .ref()
              .bytes(),
          expected)
          << nameOf(dtype).str() << ", " << pipeline.str();
  }
}
