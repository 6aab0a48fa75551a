//===- Schedule.cpp -------------------------------------------------------===//
//
// Building and scheduling the built-in models.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Schedule/Schedule.h"
#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Frontend/Models.h"

#include <benchmark/benchmark.h>

using namespace mlir;
using namespace mlir::bench;

static void build(benchmark::State &state, StringRef name) {
  std::unique_ptr<MLIRContext> context = createContext();
  while (state.KeepRunning())
    benchmark::DoNotOptimize(findBuiltinModel(name)->build(*context, 64));
}

static void schedule(benchmark::State &state, StringRef name) {
  std::unique_ptr<MLIRContext> context = createContext();
  OwningOpRef<ModuleOp> model = findBuiltinModel(name)->build(*context, 64);
  while (state.KeepRunning())
    benchmark::DoNotOptimize(cantFail(scheduleModel(*model)));
}

BENCHMARK_CAPTURE(build, resnet50, "resnet50")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(schedule, resnet18, "resnet18")
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(schedule, resnet50, "resnet50")
    ->Unit(benchmark::kMillisecond);
