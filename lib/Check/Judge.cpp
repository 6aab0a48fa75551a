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
  std::optional<FunctionCheck> functions;

  static void fields(auto &self, auto field) {
    field("group", self.group);
    field("lowered", self.lowered);
    field("seed", self.seed);
    field("suspect", self.suspect);
    Tolerance::fields(self.tolerance, field);
    field("functions", self.functions);
  }
};
} // namespace mlir::bench

template <typename Reply>
static Expected<Reply> ask(const Judge &judge, StringRef verb,
                           const Group &group, StringRef ir = "",
                           std::optional<int64_t> suspect = std::nullopt) {
  RB_TRY_ASSIGN(Worker * live, judge.worker.connect());
  return live->call<Reply>(verb,
                           JudgeRequest{group.ir, ir.str(), judge.seed, suspect,
                                        judge.tolerance, judge.functions},
                           judge.timeout);
}

// A function's own crashes and hangs are caught as it runs, so a worker that
// dies says nothing of it.
CheckResult Judge::operator()(const Group &group, StringRef ir,
                              std::optional<int64_t> suspect) const {
  Expected<CheckResult> result =
      ask<CheckResult>(*this, "judge", group, ir, suspect);
  if (result)
    return *result;
  return {CheckStatus::Skipped,
          "it cannot be run on seeded inputs: " + toString(result.takeError())};
}

Expected<StandAlone> Judge::standAlone(const Group &group, StringRef ir) const {
  return ask<StandAlone>(*this, "stand-alone", group, ir);
}

Expected<InputNames> Judge::checkInputs(const Group &group) const {
  return ask<InputNames>(*this, "check-inputs", group);
}

CheckResult Judge::both(const Group &group,
                        const PerArm<std::string> &arms) const {
  // In this order, a baseline that changes nothing needs no trials of its own.
  CheckResult candidate = (*this)(group, arms.candidate);
  CheckResult baseline = arms.candidate == arms.baseline
                             ? candidate
                             : (*this)(group, arms.baseline);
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

namespace {
class JudgeService {
public:
  explicit JudgeService(std::shared_ptr<const DialectRegistry> dialects)
      : dialects(std::move(dialects)) {}

  Expected<CheckResult> judge(const JudgeRequest &request);
  Expected<StandAlone> standAlone(const JudgeRequest &request);
  Expected<InputNames> checkInputs(const JudgeRequest &request);

private:
  Expected<OwningOpRef<ModuleOp>> parse(StringRef text, StringRef name);
  /// Sets up `functionJudge`, or else returns the request's uop group.
  Expected<OwningOpRef<ModuleOp>> prepare(const JudgeRequest &request);

  std::shared_ptr<const DialectRegistry> dialects;
  std::unique_ptr<MLIRContext> context;
  /// A bisection asks about one function many times.
  std::optional<FunctionJudge> functionJudge;
  JudgeRequest prepared;
};
} // namespace

Expected<OwningOpRef<ModuleOp>> JudgeService::parse(StringRef text,
                                                    StringRef name) {
  // The context is made on first use, when the plugins have been loaded.
  if (!context)
    context = createContext(*dialects);
  return parseModule(*context, text, name);
}

Expected<OwningOpRef<ModuleOp>>
JudgeService::prepare(const JudgeRequest &request) {
  if (functionJudge && request.group == prepared.group &&
      request.seed == prepared.seed && request.functions == prepared.functions)
    return nullptr;
  RB_TRY_ASSIGN(OwningOpRef<ModuleOp> group, parse(request.group, "<group>"));
  if (isKernelGroup(*group))
    return group;
  if (!kernelOf(*group))
    return makeError("the group has no function with a body");
  functionJudge.emplace(std::move(group), request.seed,
                        request.functions.value_or(FunctionCheck()));
  prepared = request;
  return nullptr;
}

Expected<CheckResult> JudgeService::judge(const JudgeRequest &request) {
  RB_TRY_ASSIGN(OwningOpRef<ModuleOp> lowered,
                parse(request.lowered, "<lowered>"));
  RB_TRY_ASSIGN(OwningOpRef<ModuleOp> group, prepare(request));
  if (group)
    return judgeKernel(*group, *lowered, request.seed, request.suspect);
  return functionJudge->judge(std::move(lowered), request.tolerance);
}

Expected<StandAlone> JudgeService::standAlone(const JudgeRequest &request) {
  RB_TRY_ASSIGN(OwningOpRef<ModuleOp> lowered,
                parse(request.lowered, "<lowered>"));
  RB_TRY_ASSIGN(OwningOpRef<ModuleOp> group, prepare(request));
  if (group)
    return makeError("upstream's tools cannot run a uop kernel");
  return functionJudge->writeStandAlone(std::move(lowered), request.tolerance);
}

Expected<InputNames> JudgeService::checkInputs(const JudgeRequest &request) {
  RB_TRY_ASSIGN(OwningOpRef<ModuleOp> group, parse(request.group, "<group>"));
  FunctionOpInterface kernel = kernelOf(*group);
  if (!kernel)
    return InputNames();
  RB_TRY(checkOptionsFit(kernel,
                         request.functions.value_or(FunctionCheck()).trials));
  return InputNames{inputNamesOf(kernel), dimensionNamesOf(kernel)};
}

void bench::serveJudge(WorkerServer &server,
                       std::shared_ptr<const DialectRegistry> dialects) {
  auto service = std::make_shared<JudgeService>(std::move(dialects));
  server.on<JudgeRequest>("judge",
                          std::bind_front(&JudgeService::judge, service));
  server.on<JudgeRequest>("stand-alone",
                          std::bind_front(&JudgeService::standAlone, service));
  server.on<JudgeRequest>("check-inputs",
                          std::bind_front(&JudgeService::checkInputs, service));
}
