//===- Arms.cpp -----------------------------------------------------------===//
//
// Each arm, and each arm's view stage, on each of ResNet50's kernels.
//
//===----------------------------------------------------------------------===//

#include "ResNet50.h"

using namespace mlir;
using namespace mlir::bench;

int main(int argc, char **argv) {
  benchmark::Initialize(&argc, argv);
  ResNet50 resnet;
  for (const Group &group : resnet.schedule.groups) {
    for (StringRef text : {"uop-views-direct", "uop-views-rewrite",
                           "uop-lower-direct", "uop-graph-rewrite"}) {
      auto lower = [&resnet, &group, text](benchmark::State &state) {
        OwningOpRef<ModuleOp> module = resnet.parse(group);
        Pipeline pipeline = resnet.pipeline(text);
        while (state.KeepRunning())
          state.SetIterationTime(orExit(pipeline.time(*module)) * 1e-9);
      };
      benchmark::RegisterBenchmark((group.name + "/" + text).str().c_str(),
                                   lower)
          ->UseManualTime()
          ->Unit(benchmark::kMicrosecond);
    }
  }
  return benchmark::RunSpecifiedBenchmarks() > 0 ? 0 : 1;
}
