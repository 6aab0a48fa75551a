//===- GpuLoopsTest.cpp ---------------------------------------------------===//
//
// A GPU's default actions on reductions of random shapes, in the simulator.
//
//===----------------------------------------------------------------------===//

#include "Helpers/Helpers.h"
#include "RewriteBench/Frontend/Layers.h"

using namespace mlir;
using namespace mlir::bench;

/// Reduces some axes of a tensor, or of its product with a few vectors.
static OwningOpRef<ModuleOp> buildReduction(MLIRContext &context,
                                            uint64_t seed) {
  Chooser choose(seed);
  constexpr std::array extents{2, 3, 7, 12, 33, 64, 96, 131, 256};
  Shape shape, axes, vectors;
  auto addAxis = [&](int64_t extent, bool isReduced) {
    if (isReduced)
      axes.push_back(int64_t(shape.size()));
    shape.push_back(extent);
    vectors.push_back(isReduced ? extent : 1);
  };
  addAxis(1, /*isReduced=*/false);
  for (int64_t axis = 0, longAxis = choose.between(0, 2); axis < 3; ++axis) {
    int64_t extent = extents[choose.between(axis == longAxis ? 4 : 0, 8)];
    if (axis == longAxis || llvm::product_of(shape) * extent <= 512)
      addAxis(extent, axis == longAxis || choose.oneIn(3));
  }
  vectors.front() = choose.between(1, 4);

  Network net(context);
  Type type = typeOf(&context, choose.oneIn(3) ? DType::F16 : DType::F32);
  Tensor x = net.input("x", shape, type);
  if (choose.oneIn(2))
    return net.finish({(x * net.input("v", vectors, type)).sum(axes)});
  return net.finish({x.reduce(
      choose.oneIn(2) ? uop::ReduceKind::Sum : uop::ReduceKind::Max, axes)});
}

TEST(GpuLoops, LongReductionsAreSharedAndMatch) {
  std::unique_ptr<Device> device = must(openDevice(DeviceKind::Sim));
  std::unique_ptr<MLIRContext> context = createContext();
  int64_t shared = 0;
  for (uint64_t seed = 0; seed < 40; ++seed) {
    OwningOpRef<ModuleOp> model = buildReduction(*context, seed);
    Schedule schedule = must(scheduleModel(*model));
    const Group &group = schedule.groups.front();
    BuiltGroup built = buildArms(group, device->target());
    SCOPED_TRACE(built.actions + "\n" + group.ir);
    EXPECT_EQ(built.fallback, std::nullopt);
    CheckResult result = must(checkArms(*device, schedule, 0, built));
    EXPECT_NE(result.status, CheckStatus::Mismatch)
        << result.reason.value_or("");
    shared += StringRef(built.actions).contains("group") ? 1 : 0;
  }
  EXPECT_GE(shared, 30);
}
