#include "Helpers/Helpers.h"
#include "RewriteBench/Frontend/Indexing.h"
#include "RewriteBench/Frontend/Layers.h"
#include "RewriteBench/Run/Build.h"

using namespace mlir;
using namespace mlir::bench;

// Pages that nothing touches take no memory.
TEST(LargeTensors, AreIndexedPast32Bits) {
  constexpr int64_t rows = 40, columns = int64_t(1) << 26;
  static_assert(rows * columns > int64_t(1) << 31);
  std::unique_ptr<MLIRContext> context = createContext();
  Network net(*context);
  Tensor x = net.input("x", {rows, columns}, net.getBuilder().getI8Type());
  OwningOpRef<ModuleOp> model = net.finish(slice(x, 1, columns - 1, 1).flip(0));
  Group group = must(scheduleModel(*model)).groups.front();

  for (DeviceKind kind : {DeviceKind::Cpu, DeviceKind::Sim}) {
    std::unique_ptr<Device> device = must(openDevice(kind));
    Allocation input = must(device->allocate(rows * columns)),
               output = must(device->allocate(rows));
    std::string expected;
    for (char row = rows - 1; row >= 0; --row) {
      expected += char(row + 1);
      cantFail(device->fill(input.span().slice((row + 1) * columns - 1, 1),
                            expected.back()));
    }
    for (StringRef arm : {"uop-lower-direct", "uop-graph-rewrite"}) {
      std::string kernel = lowerWith(*context, arm, group.ir).indexIr;
      BuiltGroup built = must(buildGroups(GroupSource{group.ir, {kernel}},
                                          device->target(), {}))
                             .front();
      cantFail(device->fill(output.span(), 0));
      EXPECT_EQ(
          toString(must(device->load(*built.arms.front().binary))
                       ->run({{output.span(), {DType::I8, {rows, 1}}},
                              {input.span(), {DType::I8, {rows, columns}}}})),
          "");
      std::vector<char> staging;
      EXPECT_EQ(StringRef(must(device->read(output.span(), staging)), rows),
                expected)
          << arm.str();
    }
  }
}
