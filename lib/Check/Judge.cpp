#include "RewriteBench/Check/Judge.h"

#include "Judges.h"
#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Schedule/Functions.h"

using namespace mlir;
using namespace mlir::bench;

namespace mlir::bench {
struct JudgeRequest {
  std::string group, lowered;
  uint64_t seed = 0;
  std::optional<int64_t> suspect;
  Tolerance tolerance;

  static void fields(auto &self, auto field) {
    field("group", self.group);
    field("lowered", self.lowered);
    field("seed", self.seed);
    field("suspect", self.suspect);
    Tolerance::fields(self.tolerance, field);
  }
};
} // namespace mlir::bench

CheckResult Judge::operator()(const Group &group, StringRef ir,
                              std::optional<int64_t> suspect) const {
  bool loweredRuns = false;
  auto ask = [&]() -> Expected<CheckResult> {
    RB_TRY_ASSIGN(Worker * live, worker.connect());
    return live->call<CheckResult>(
        "judge", JudgeRequest{group.ir, ir.str(), seed, suspect, tolerance},
        timeout,
        [&](const json::Value &event) { loweredRuns = event == true; });
  };
  Expected<CheckResult> result = ask();
  if (result)
    return *result;
  std::string problem = toString(result.takeError());
  if (loweredRuns)
    return {CheckStatus::Mismatch, "it " + problem};
  return {CheckStatus::Skipped,
          "it cannot be run on seeded inputs: " + problem};
}

CheckResult Judge::both(const Group &group,
                        const PerArm<std::string> &arms) const {
  CheckResult baseline = (*this)(group, arms.baseline);
  CheckResult candidate = arms.candidate == arms.baseline
                              ? baseline
                              : (*this)(group, arms.candidate);
  CheckResult worse = baseline.status > candidate.status ? baseline : candidate;
  if (worse.status == CheckStatus::Mismatch) {
    StringRef culprit = baseline.status == worse.status ? "the baseline is"
                                                        : "the candidate is";
    worse.reason = formatStr(
        "{0} wrong: {1}",
        baseline.status == candidate.status ? "both arms are" : culprit,
        *worse.reason);
  }
  worse.maxError = std::max(baseline.maxError, candidate.maxError);
  if (worse.status != CheckStatus::Skipped)
    worse.inputs = "seeded";
  return worse;
}

void bench::serveJudge(WorkerServer &server,
                       std::shared_ptr<const DialectRegistry> dialects) {
  // The context is made on first use, when the plugins have been loaded.
  auto context = std::make_shared<std::unique_ptr<MLIRContext>>();
  server.on<JudgeRequest>(
      "judge",
      [&server, context, dialects = std::move(dialects)](
          const JudgeRequest &request) -> Expected<CheckResult> {
        if (!*context)
          *context = createContext(*dialects);
        RB_TRY_ASSIGN(OwningOpRef<ModuleOp> group,
                      parseModule(**context, request.group, "<group>"));
        RB_TRY_ASSIGN(OwningOpRef<ModuleOp> lowered,
                      parseModule(**context, request.lowered, "<lowered>"));
        if (isKernelGroup(*group))
          return judgeKernel(*group, *lowered, request.seed, request.suspect);
        return judgeFunction(
            *group, *lowered, request.seed, request.tolerance,
            [&](bool isLowered) { server.sendEvent(isLowered); });
      });
}
