#include "RewriteBench/Frontend/BlockSparse.h"
#include "Helpers/Helpers.h"
#include "RewriteBench/Frontend/Layers.h"

using namespace mlir;
using namespace mlir::bench;

TEST(BlockSparse, FillsAndGathersAsTheMaskSays) {
  std::unique_ptr<MLIRContext> context = createContext();
  std::unique_ptr<Device> device = must(openDevice(DeviceKind::Cpu));
  for (uint64_t seed = 0; seed < 6; ++seed) {
    Chooser choose(seed);
    int64_t heads = choose.between(1, 3), rows = choose.between(1, 3),
            columns = choose.between(1, 3), side = choose.between(1, 3);
    BlockMask mask{
        seededTensor({DType::I1, {heads, rows, columns}}, {0, 2}, seed, "mask"),
        side};
    Network net(*context);
    Tensor x =
        net.input("unused", {}).iota({2, heads, rows * side, columns * side});
    std::vector<int64_t> filled(x.elements(), -1), gathered;
    for (int64_t block = 0; block < 2 * heads * rows * columns; ++block) {
      for (int64_t i = 0;
           i < side * side &&
           mask.kept.ref().integer(block % (heads * rows * columns)) != 0;
           ++i) {
        int64_t position =
            ((block / columns * side + i / side) * columns + block % columns) *
                side +
            i % side;
        gathered.push_back(filled[position] = position);
      }
    }
    OwningOpRef<ModuleOp> model =
        net.finish({fillMaskedBlocks(x, mask, -1), gatherKeptBlocks(x, mask)});
    Schedule schedule = must(scheduleModel(*model));
    auto outputs = must(runSchedule(*device, device->target(), schedule,
                                    must(ModelData::open(schedule, {})),
                                    "uop-graph-rewrite", 0xFF));
    auto integers = [](const HostTensor &tensor) {
      return llvm::map_to_vector(
          llvm::seq(tensor.spec.elements()),
          [&](int64_t i) { return tensor.ref().integer(i); });
    };
    EXPECT_THAT(integers(outputs[0]), testing::ElementsAreArray(filled));
    EXPECT_THAT(integers(outputs[1]), testing::ElementsAreArray(gathered));
    EXPECT_EQ(outputs[1].spec.str(),
              formatStr("2x{0}x{1}x{1}xi64",
                        int64_t(gathered.size()) / (2 * side * side), side));
  }
}
