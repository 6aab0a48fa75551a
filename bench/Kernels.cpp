//===- Kernels.cpp --------------------------------------------------------===//
//
// Both arms' kernels for ResNet50 at batch 64, each alone and as the whole
// model. They run on CUDA if it works, and on the CPU if not.
//
//===----------------------------------------------------------------------===//

#include "ResNet50.h"
#include "RewriteBench/Driver/Driver.h"
#include "RewriteBench/Run/Build.h"
#include "RewriteBench/Run/ModelRunner.h"

using namespace mlir;
using namespace mlir::bench;

using Programs = std::vector<std::unique_ptr<Program>>;

static Programs compile(const ResNet50 &resnet, StringRef pipeline,
                        Device &device, const Environment &environment) {
  std::deque<std::string> kernels;
  std::vector<GroupSource> sources;
  for (const Group &group : resnet.schedule.groups) {
    kernels.push_back(
        orExit(resnet.pipeline(pipeline).lower(*resnet.parse(group))).indexIr);
    sources.push_back({group.ir, {kernels.back()}});
  }
  Programs programs;
  for (const BuiltGroup &built :
       orExit(buildGroups(sources, device.target(),
                          {environment.cacheDir, environment.cudaRoot})))
    programs.push_back(
        orExit(device.load(built.arms.front().binary.value_or(Binary()))));
  return programs;
}

/// Runs the launches of `only`, or of every group, and times them.
static void addBenchmark(const Twine &name, Device &device,
                         const ModelRunner &runner, const Programs &programs,
                         const Node *only) {
  auto run = [&device, &runner, &programs, only](benchmark::State &state) {
    std::vector<Device::Step> steps;
    cantFail(runner.run([&](const Node &node, ArrayRef<DeviceTensor> tensors) {
      if (!only || &node == only)
        steps.push_back(
            {programs[node.group].get(), SmallVector<DeviceTensor>(tensors)});
      return Error::success();
    }));
    std::unique_ptr<Program> pass = orExit(device.record(std::move(steps)));
    while (state.KeepRunning())
      llvm::ExitOnError("error: ")(pass->run({}));
  };
  benchmark::RegisterBenchmark(name.str().c_str(), run)
      ->UseRealTime()
      ->Unit(benchmark::kMillisecond);
}

int main(int argc, char **argv) {
  benchmark::Initialize(&argc, argv);
  ResNet50 resnet;
  std::unique_ptr<Device> device =
      expectedToOptional(openDevice(DeviceKind::Cuda)).value_or(nullptr);
  if (!device)
    device = orExit(openDevice(DeviceKind::Cpu));
  benchmark::AddCustomContext("device", device->info().name);
  ModelRunner runner = orExit(ModelRunner::create(
      *device, resnet.schedule, orExit(ModelData::open(resnet.schedule, {}))));

  std::deque<Programs> arms;
  for (StringRef pipeline : {"uop-lower-direct", "uop-graph-rewrite"}) {
    arms.push_back(
        compile(resnet, pipeline, *device, Environment::detect(argv[0])));
    addBenchmark("resnet50/" + pipeline, *device, runner, arms.back(), nullptr);
    for (auto [index, group] : llvm::enumerate(resnet.schedule.groups))
      addBenchmark(group.name + "/" + pipeline, *device, runner, arms.back(),
                   &resnet.schedule.firstUse(index));
  }
  return benchmark::RunSpecifiedBenchmarks() > 0 ? 0 : 1;
}
