//===- Growth.cpp ---------------------------------------------------------===//
//
// How scheduling and both arms grow with the graph. `time_growth` and
// `memory_growth` compare each size with a tenth of it, in the same iterations.
// Memory is measured in place of time if libRewriteBenchPreload.so, which
// replaces malloc, is preloaded.
//
//===----------------------------------------------------------------------===//

#include "../lib/Trace/Preload/Preload.h"
#include "../test/Helpers/OneGroup.h"
#include "ResNet50.h"
#include "RewriteBench/Frontend/Functions.h"
#include "RewriteBench/Frontend/Layers.h"
#include "RewriteBench/Measure/Statistics.h"
#include "RewriteBench/Support/Progress.h"

#include <malloc.h>

using namespace mlir;
using namespace mlir::bench;

/// Adds about `ops` ops to `x`, which is 6 by 10.
using Family = Tensor (*)(Tensor x, int64_t ops);

static Tensor chain(Tensor x, int64_t ops) {
  Tensor input = x;
  for (int64_t done = 0; done < ops; done += 2)
    x = x.apply<uop::SinOp>() + input;
  return x;
}

static Tensor diamonds(Tensor x, int64_t ops) {
  for (int64_t done = 0; done < ops; done += 3) {
    Tensor mirrored = x.flip(0);
    x = mirrored * -x;
  }
  return x;
}

/// No two of these views merge.
static Tensor viewStack(Tensor x, int64_t ops) {
  for (int64_t done = 0; done < ops; done += 2)
    x = x.permute({1, 0}).reshape({6, 10});
  return x;
}

/// Its own constant makes each kernel distinct.
static Tensor manyKernels(Tensor x, int64_t ops) {
  for (int64_t done = 0; done < ops; done += 6) {
    Tensor scaled = x * double(done + 2);
    x = x - keepAxes(scaled.sum(1), x, 1);
  }
  return x;
}

namespace {
class Subject {
public:
  /// An empty `stage` is the scheduler.
  Subject(Family family, int64_t ops, StringRef stage) : stage(stage) {
    Network net(*context);
    model = net.finish(family(net.input("x", {6, 10}), ops));
    if (stage.empty())
      return;
    if (family != manyKernels)
      groups.push_back(asOneGroup(std::move(model)));
    else
      for (const Group &group : orExit(scheduleModel(*model)).groups)
        groups.push_back(orExit(parseModule(*context, group.ir, group.name)));
  }

  double seconds() {
    Stopwatch stopwatch;
    if (stage.empty()) {
      Schedule schedule = orExit(scheduleModel(*model));
      return stopwatch.seconds();
    }
    double nanoseconds = 0;
    for (OwningOpRef<ModuleOp> &group : groups)
      nanoseconds += orExit(pipeline.time(*group));
    return nanoseconds / 1e9;
  }

  double peakBytes(const Preload &preload) {
    preload.takePeakBytes();
    seconds();
    return double(preload.takePeakBytes());
  }

private:
  StringRef stage;
  std::unique_ptr<MLIRContext> context = createContext();
  Pipeline pipeline = orExit(Pipeline::parse(*context, stage));
  OwningOpRef<ModuleOp> model;
  std::vector<OwningOpRef<ModuleOp>> groups;
};
} // namespace

static constexpr int64_t smallest = 1000, largest = 100'000;

static void grow(benchmark::State &state, Family family, StringRef stage) {
  int64_t ops = state.range(0);
  Subject whole(family, ops, stage), tenth(family, ops / 10, stage);
  whole.seconds();
  std::vector<double> ratios;
  while (state.KeepRunning()) {
    double before = tenth.seconds(), time = whole.seconds();
    ratios.push_back(2 * time / (before + tenth.seconds()));
    state.SetIterationTime(time);
  }
  state.SetComplexityN(ops);
  if (const Preload *preload = Preload::find()) {
    double bytes = state.counters["peak_bytes"] = whole.peakBytes(*preload);
    if (ops > smallest)
      state.counters["memory_growth"] = bytes / tenth.peakBytes(*preload);
  } else if (ops > smallest) {
    state.counters["time_growth"] = median(ratios);
  }
}

int main(int argc, char **argv) {
  benchmark::Initialize(&argc, argv);
  uop::registerPassesAndPipelines();
  // Keep freed memory in the process. By default, large blocks go back to the
  // system, and only the larger sizes would pay for page faults in every run.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, std::numeric_limits<int>::max());
  constexpr std::array<std::pair<const char *, Family>, 4> families{
      {{"chain", chain},
       {"diamonds", diamonds},
       {"view-stack", viewStack},
       {"many-kernels", manyKernels}}};
  for (auto [name, family] : families)
    for (StringRef stage : {"", "uop-lower-direct", "uop-graph-rewrite"})
      benchmark::RegisterBenchmark(
          formatStr("{0}/{1}", name, stage.empty() ? "schedule" : stage)
              .c_str(),
          grow, family, stage)
          ->RangeMultiplier(10)
          ->Range(smallest, largest)
          ->Iterations(7)
          ->UseManualTime()
          ->Unit(benchmark::kMillisecond)
          ->Complexity();
  return benchmark::RunSpecifiedBenchmarks() > 0 ? 0 : 1;
}
