//===- Fuzz.cpp -----------------------------------------------------------===//
//
// Checking both arms on random graphs.
//
//===----------------------------------------------------------------------===//

#include "Comparison.h"
#include "Diagnose.h"
#include "LoadedModel.h"
#include "RewriteBench/Frontend/RandomGraph.h"

using namespace mlir;
using namespace mlir::bench;

using KernelResults = std::vector<KernelResult>;

static KernelResult interpretKernel(const Arms &arms, const Group &group,
                                    const CompareOptions &options) {
  KernelResult kernel{.name = group.name, .layers = group.layers};
  PerArm<std::string> lowered;
  for (Arm arm : bothArms) {
    Expected<Lowered> result = arms.lower(arm, group);
    if (!result) {
      recordFailure(result.takeError(), kernel);
      return kernel;
    }
    lowered[arm] = result->indexIr;
  }
  kernel.check = arms.judge().both(group, lowered);
  if (options.proves)
    proveCandidate(arms, group, options.proveSeconds, kernel);
  return kernel;
}

/// Stops after the first kernel that goes wrong.
static KernelResults interpretAll(const Workload &workload, const Arms &arms,
                                  const CompareOptions &options,
                                  Observer &observer) {
  KernelResults results;
  for (const Group &group : workload.groups) {
    KernelResult &kernel =
        results.emplace_back(interpretKernel(arms, group, options));
    if (kernel.hasGoneWrong()) {
      Diagnoser(workload, arms, observer).diagnose(kernel, group);
      break;
    }
  }
  return results;
}

/// If only the whole model is wrong, that is one more result, from `origin`.
static Expected<KernelResults> compileAll(const Workload &workload,
                                          const Arms &arms,
                                          const CompareOptions &options,
                                          StringRef origin,
                                          Observer &observer) {
  WarningsOnly warnings(observer);
  RB_TRY_ASSIGN(Report report, runComparison(workload, options, {}, warnings));
  if (report.summary.error)
    return makeError("{0}", *report.summary.error);
  KernelResults results = std::move(report.kernels);
  if (report.summary.modelCheck.status == CheckStatus::Mismatch &&
      llvm::none_of(results, std::mem_fn(&KernelResult::hasGoneWrong))) {
    results.push_back({.name = "the whole model",
                       .layers = {origin.str()},
                       .check = report.summary.modelCheck});
    Diagnoser(workload, arms, observer)
        .diagnoseModel(results.back(), *workload.models.front().module,
                       report.device->kind);
  }
  return results;
}

static Error fuzzWorkload(const Workload &workload, const FuzzOptions &options,
                          StringRef origin, Observer &observer,
                          FuzzResult &result) {
  // Contexts never forget a type, so each workload gets fresh workers.
  RB_TRY_ASSIGN(Arms arms, Arms::create(workload.options, workload.family(),
                                        options.comparing.arms));
  RB_TRY_ASSIGN(
      KernelResults kernels,
      options.compiles
          ? compileAll(workload, arms, options.comparing, origin, observer)
          : interpretAll(workload, arms, options.comparing, observer));
  for (KernelResult &kernel : kernels) {
    if (kernel.hasGoneWrong()) {
      result.failure = std::move(kernel);
      break;
    }
    result.proofs.add(kernel.proofs.value_or(Proofs()));
    ++(kernel.check.status == CheckStatus::Match ? result.matches
                                                 : result.inconclusive);
  }
  return Error::success();
}

Expected<FuzzResult> bench::fuzz(const FuzzOptions &options,
                                 Observer &observer) {
  RB_TRY(checkCanProve(options.comparing));
  // No two graphs share a kernel, so a cache would only fill the disk.
  LoadOptions loading = options.loading;
  Setup &setup = loading.setup;
  if (!setup.reproducerDir && !setup.cacheDir.empty())
    setup.reproducerDir = setup.cacheDir + "/reproducers";
  setup.cacheDir.clear();

  FuzzResult result;
  if (options.file) {
    RB_TRY_ASSIGN(Workload workload, load(*options.file, loading, observer));
    RB_TRY(fuzzWorkload(workload, options, *options.file, observer, result));
    return result;
  }
  // Graphs go in batches, as the outputs of one model, to share a worker.
  uint64_t batch = options.compiles ? 25 : 250;
  for (uint64_t done = 0; done < options.count && !result.failure;
       done += batch) {
    observer.onProgress("fuzzing", double(done) / double(options.count));
    uint64_t first = loading.seed + done,
             count = std::min(batch, options.count - done);
    auto build = [&](MLIRContext &context) {
      return buildRandomGraph(context, first, count);
    };
    RB_TRY_ASSIGN(Workload workload,
                  loadBuilt("fuzz", build, loading, observer));
    RB_TRY(fuzzWorkload(
        workload, options,
        count == 1 ? formatStr("seed {0}", first)
                   : formatStr("seeds {0} to {1}", first, first + count - 1),
        observer, result));
  }
  return result;
}
