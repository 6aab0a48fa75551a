//===- EveryOpTest.cpp ----------------------------------------------------===//
//
// Each elementwise op on each of its types, from PTX, against the reference.
//
//===----------------------------------------------------------------------===//

#include "Helpers/Helpers.h"
#include "RewriteBench/Frontend/Layers.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

template <typename... Ops, typename... Others>
static void addEach(std::vector<Tensor> &outputs, const Tensor &x,
                    const Others &...others) {
  (outputs.push_back(x.apply<Ops>(others...)), ...);
}

static OwningOpRef<ModuleOp> buildEveryOp(MLIRContext &context, DType dtype) {
  Network net(context);
  Tensor x = net.input("x", {200}, typeOf(&context, dtype)),
         y = net.input("y", {200}, typeOf(&context, dtype));
  std::vector<Tensor> outputs;
  for (size_t to = 0; to < enumNames(dtype).size(); ++to)
    outputs.push_back((x * x.full(100)).cast(DType(to)));
  addEach<AddOp, SubOp, MulOp, DivOp, MaxOp, MinOp, LtOp, LeOp, EqOp, NeOp>(
      outputs, x, y);
  addEach<NegOp>(outputs, x);
  if (isFloat(dtype)) {
    addEach<ExpOp, LogOp, SqrtOp, ErfOp, TanhOp, SinOp, CosOp, FloorOp>(outputs,
                                                                        x);
    addEach<RemOp, PowOp>(outputs, x, y);
    // Large angles take another path, with tables, local memory and calls.
    Tensor large = net.input("large", {200}, x.elementType());
    net.setRange(large, {-1e12, 1e12});
    addEach<SinOp, CosOp>(outputs, large);
  } else {
    addEach<ModOp, AndOp, OrOp, XorOp>(outputs, x, y);
  }
  return net.finish(outputs);
}

TEST(EveryOp, MatchesInTheSimulator) {
  std::unique_ptr<Device> device = must(openDevice(DeviceKind::Sim));
  std::unique_ptr<MLIRContext> context = createContext();
  for (DType dtype :
       {DType::F32, DType::F16, DType::BF16, DType::F64, DType::I8, DType::UI16,
        DType::I32, DType::UI32, DType::I64}) {
    OwningOpRef<ModuleOp> model = buildEveryOp(*context, dtype);
    Schedule schedule = must(scheduleModel(*model));
    size_t matches = 0;
    for (auto [index, group] : llvm::enumerate(schedule.groups)) {
      Expected<CheckResult> result = checkArms(
          *device, schedule, index, buildArms(group, device->target()));
      ASSERT_TRUE(bool(result)) << toString(result.takeError()) << group.ir;
      EXPECT_NE(result->status, CheckStatus::Mismatch)
          << result->reason.value_or("") << group.ir;
      matches += result->status == CheckStatus::Match ? 1 : 0;
    }
    EXPECT_GT(matches, schedule.groups.size() * 2 / 3) << nameOf(dtype).str();
  }
}
