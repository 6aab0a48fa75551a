#include "RewriteBench/Check/Judge.h"

#include "Judges.h"
#include "RewriteBench/Dialect/OpaqueModule.h"
#include "RewriteBench/Dialect/SharedConstants.h"
#include "RewriteBench/Schedule/Functions.h"
#include "RewriteBench/Support/Files.h"
#include "RewriteBench/Support/Timeouts.h"
#include "RewriteBench/Trace/AskWorker.h"

using namespace mlir;
using namespace mlir::bench;

namespace mlir::bench {
struct JudgeRequest {
  std::string group, lowered;
  uint64_t seed = 0;
  std::optional<int64_t> suspect;
  Tolerance tolerance;
  std::optional<FunctionCheck> functions;
  /// A lowering of `group` that is trusted, from another compiler.
  std::optional<std::string> reference;
  /// Those two in the generic form of another MLIR, which shows each property.
  std::optional<std::string> genericLowered, genericReference;

  static void fields(auto &self, auto field) {
    field("group", self.group);
    field("lowered", self.lowered);
    field("seed", self.seed);
    field("suspect", self.suspect);
    Tolerance::fields(self.tolerance, field);
    field("functions", self.functions);
    field("reference", self.reference);
    field("generic_lowered", self.genericLowered);
    field("generic_reference", self.genericReference);
  }
};
} // namespace mlir::bench

static JudgeRequest requestOf(const Judge &judge, const Group &group,
                              StringRef ir = "",
                              std::optional<int64_t> suspect = std::nullopt) {
  return {group.ir, ir.str(),        judge.seed,
          suspect,  judge.tolerance, judge.functions};
}

template <typename Reply>
static Expected<Reply> ask(const Judge &judge, StringRef verb,
                           const JudgeRequest &request) {
  Expected<Reply> reply =
      askWorker<Reply>(judge.worker, verb, request, judge.timeout);
  if (!reply)
    return underKernelTimeout(whileDoing("checking it", reply.takeError()));
  return reply;
}

Compiler &bench::compilerOf(const Judge &judge, Arm arm) {
  return judge.compilers ? *(*judge.compilers)[arm] : judge.worker;
}

Expected<std::string> bench::lowerToRun(const Judge &judge, Arm arm,
                                        std::string text, bool addsBaseline) {
  if (addsBaseline) {
    RB_TRY_ASSIGN(text, compilerOf(judge, Arm::Baseline)
                            .translate(*judge.functions.baseline, text));
  }
  const std::optional<std::string> &passes = judge.functions.lowerWith;
  RB_TRY(withContext(passes ? "--lower-with" : "the compiler",
                     compilerOf(judge, arm)
                         .translate(passes.value_or(""), text)
                         .moveInto(text)));
  return text;
}

bool bench::restoreCustomForm(Compiler &compiler, std::string &text) {
  std::optional<Lowered> printed =
      expectedToOptional(compiler.lower("", Group::ofText(text)));
  if (printed)
    text = std::move(printed->ir);
  return printed.has_value();
}

/// Like `FunctionJudge`, but the arms' own compilers run the lowering
/// pipelines. The baseline's compiler makes the reference for both arms, so a
/// fault in the candidate's `--lower-with` cannot hide by being on both sides.
static Expected<CheckResult> judgeTranslated(const Judge &judge,
                                             const Group &group, StringRef ir,
                                             bool lowersOriginal,
                                             bool lowersOutput) {
  Compiler &trusted = compilerOf(judge, Arm::Baseline),
           &own = compilerOf(judge, judge.arm);
  JudgeRequest request = requestOf(judge, group);
  request.functions = {judge.functions.trials};
  RB_TRY_ASSIGN(request.group, trusted.translate("", group.ir));
  RB_TRY_ASSIGN(request.reference,
                lowerToRun(judge, Arm::Baseline, group.ir, lowersOriginal));
  RB_TRY_ASSIGN(request.lowered,
                lowerToRun(judge, judge.arm, ir.str(), lowersOutput));
  if (judge.readsGenericForm) {
    request.genericLowered = request.lowered;
    request.genericReference = request.reference;
  }
  Expected<CheckResult> result = ask<CheckResult>(judge, "judge", request);
  // Try the custom form, which changes less between MLIR versions than the way
  // in which an op stores its attributes.
  if (!result && judge.readsGenericForm &&
      restoreCustomForm(trusted, *request.reference) &&
      restoreCustomForm(own, request.lowered)) {
    consumeError(result.takeError());
    result = ask<CheckResult>(judge, "judge", request);
  }
  if (result && lowersOriginal)
    result->reference = "baseline";
  return result;
}

// The function's own crashes and hangs are caught as it runs. So if the worker
// dies, that is not evidence against the function.
CheckResult Judge::operator()(const Group &group, StringRef ir,
                              std::optional<int64_t> suspect) const {
  Expected<CheckResult> result =
      compilers ? judgeTranslated(*this, group, ir, false, false)
                : ask<CheckResult>(*this, "judge",
                                   requestOf(*this, group, ir, suspect));
  CheckResult first = result
                          ? *result
                          : CheckResult{CheckStatus::Skipped,
                                        "it cannot be run on seeded inputs: " +
                                            toString(result.takeError())};
  if (first.status != CheckStatus::Skipped || !compilers || !functions.baseline)
    return first;
  for (auto [lowersOriginal, lowersOutput] :
       {std::pair(false, true), {true, false}, {true, true}})
    if (std::optional<CheckResult> again = expectedToOptional(
            judgeTranslated(*this, group, ir, lowersOriginal, lowersOutput));
        again && again->status != CheckStatus::Skipped)
      return *again;
  return first;
}

Expected<StandAlone> Judge::standAlone(const Group &group, StringRef ir) const {
  return ask<StandAlone>(*this, "stand-alone", requestOf(*this, group, ir));
}

Expected<InputNames> Judge::checkInputs(const Group &group) const {
  JudgeRequest request = requestOf(*this, group);
  if (compilers) {
    RB_TRY_ASSIGN(request.group, compilers->baseline->translate("", group.ir));
  }
  return ask<InputNames>(*this, "check-inputs", request);
}

CheckResult Judge::both(const Group &group,
                        const PerArm<std::string> &arms) const {
  auto judgeArm = [&](Arm from, StringRef ir) {
    Judge own = *this;
    own.arm = from;
    return own(group, ir);
  };
  // Judge the candidate first, so that a baseline which changes nothing needs
  // no trials of its own.
  CheckResult candidate = judgeArm(Arm::Candidate, arms.candidate);
  bool isSame =
      arms.candidate == arms.baseline && !(compilers && functions.lowerWith);
  CheckResult baseline =
      isSame ? candidate : judgeArm(Arm::Baseline, arms.baseline);
  CheckResult worse = baseline.status > candidate.status ? baseline : candidate;
  // If the two compilers already disagree on the original, the fault is in
  // --lower-with, and neither pipeline need be wrong.
  CheckResult original;
  if (worse.status == CheckStatus::Mismatch && compilers && functions.lowerWith)
    original = judgeArm(Arm::Candidate, group.ir);
  if (original.status == CheckStatus::Mismatch) {
    worse.reason = "the two compilers disagree on --lower-with; after the "
                   "candidate's, " +
                   *original.reason;
  } else if (worse.status == CheckStatus::Mismatch) {
    StringRef culprit = baseline.status == worse.status ? "the baseline is"
                                                        : "the candidate is";
    worse.reason = formatStr(
        "{0} wrong: {1}",
        baseline.status == candidate.status ? "both arms are" : culprit,
        *worse.reason);
  }
  if (worse.status == CheckStatus::Skipped && readsGenericForm &&
      !functions.lowerWith)
    worse.reason = worse.reason.value_or("") + "; try --lower-with";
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
  /// A context never frees a constant, and has a copy of a resource for each
  /// time that it was parsed. So it is replaced now and then, between groups.
  void renewContext(const JudgeRequest &request);
  Expected<OwningOpRef<ModuleOp>> parse(StringRef text, StringRef name);
  /// For text that is to be run, and must mean what its `generic` form does.
  Expected<OwningOpRef<ModuleOp>>
  parseWhole(StringRef text, StringRef name,
             const std::optional<std::string> &generic);
  /// Sets up `functionJudge`, or else returns the request's uop group.
  Expected<OwningOpRef<ModuleOp>> prepare(const JudgeRequest &request);

  std::shared_ptr<const DialectRegistry> dialects;
  std::unique_ptr<MLIRContext> context;
  size_t parsedBytes = 0;
  /// A bisection asks about one function many times.
  std::optional<FunctionJudge> functionJudge;
  JudgeRequest prepared;
};
} // namespace

void JudgeService::renewContext(const JudgeRequest &request) {
  constexpr size_t mostBytes = 64 << 20;
  if (parsedBytes < mostBytes || request.group == prepared.group)
    return;
  functionJudge.reset();
  context.reset();
  parsedBytes = 0;
}

Expected<OwningOpRef<ModuleOp>> JudgeService::parse(StringRef text,
                                                    StringRef name) {
  // The context is made on first use, when the plugins have been loaded.
  if (!context)
    context = createContext(*dialects);
  parsedBytes += expandedSize(text, getConstants(*context));
  return parseModule(*context, text, name);
}

Expected<OwningOpRef<ModuleOp>>
JudgeService::parseWhole(StringRef text, StringRef name,
                         const std::optional<std::string> &generic) {
  RB_TRY_ASSIGN(OwningOpRef<ModuleOp> module, parse(text, name));
  if (generic)
    RB_TRY(checkKeepsProperties(*generic, *module));
  return module;
}

Expected<OwningOpRef<ModuleOp>>
JudgeService::prepare(const JudgeRequest &request) {
  if (functionJudge && request.group == prepared.group &&
      request.seed == prepared.seed &&
      request.functions == prepared.functions &&
      request.reference == prepared.reference)
    return nullptr;
  OwningOpRef<ModuleOp> group, reference;
  if (request.reference) {
    RB_TRY_ASSIGN(reference, parseWhole(*request.reference, "<reference>",
                                        request.genericReference));
    // Only the original's signature is needed. If this build cannot parse it,
    // use the reference's.
    if (errorToBool(parse(request.group, "<group>").moveInto(group)) ||
        !kernelOf(*group))
      group = reference->clone();
  } else {
    RB_TRY_ASSIGN(group, parse(request.group, "<group>"));
  }
  if (isKernelGroup(*group))
    return group;
  if (!kernelOf(*group))
    return makeError("the group has no function with a body");
  functionJudge.emplace(std::move(group), request.seed,
                        request.functions.value_or(FunctionCheck()),
                        std::move(reference));
  prepared = request;
  return nullptr;
}

Expected<CheckResult> JudgeService::judge(const JudgeRequest &request) {
  renewContext(request);
  RB_TRY_ASSIGN(
      OwningOpRef<ModuleOp> lowered,
      parseWhole(request.lowered, "<lowered>", request.genericLowered));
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
  renewContext(request);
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
