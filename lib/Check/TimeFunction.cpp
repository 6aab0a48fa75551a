#include "RewriteBench/Check/TimeFunction.h"

#include "Judges.h"
#include "RewriteBench/Dialect/OpaqueModule.h"
#include "RewriteBench/Schedule/Functions.h"
#include "RewriteBench/Support/Printable.h"
#include "RewriteBench/Support/Timeouts.h"
#include "RewriteBench/Trace/AskWorker.h"
#include "RewriteBench/Trial/FunctionTimer.h"

using namespace mlir;
using namespace mlir::bench;

namespace mlir::bench {
/// A module to run.
struct TimedText {
  /// Whose compiler it is from.
  Arm arm = Arm::Baseline;
  std::string ir;
  /// The same in the generic form of another MLIR, which shows each property.
  std::optional<std::string> generic;

  static void fields(auto &self, auto field) {
    field("arm", self.arm);
    field("ir", self.ir);
    field("generic", self.generic);
  }
};

struct FunctionTimingRequest {
  std::string group;
  TimedText reference;
  std::vector<TimedText> outputs;
  FunctionTimerOptions options;

  static void fields(auto &self, auto field) {
    field("group", self.group);
    field("reference", self.reference);
    field("outputs", self.outputs);
    field("options", self.options);
  }
};
} // namespace mlir::bench

static Expected<TimedText> prepareToTime(const Judge &judge, Arm arm,
                                         StringRef ir, bool addsBaseline) {
  TimedText text{arm};
  RB_TRY(withKind(
      FailureKind::Uncompilable,
      lowerToRun(judge, arm, ir.str(), addsBaseline).moveInto(text.ir)));
  if (judge.readsGenericForm)
    text.generic = text.ir;
  return text;
}

static Expected<KernelTimes> askForTimes(const Judge &judge,
                                         const FunctionTimingRequest &request) {
  bool hasDied = false;
  Expected<KernelTimes> times = askWorker<KernelTimes>(
      judge.worker, "time-function", request, judge.timeout, &hasDied);
  if (times || !hasDied)
    return times;
  auto [failure, message] = takeFailure(underKernelTimeout(times.takeError()));
  return makeError(failure, "while it was timed, it {0}", message);
}

/// Returns whether another form of the function might be timed. That leaves
/// `times` as it was.
static bool mayNeedAnotherForm(Expected<KernelTimes> &times) {
  if (times)
    return false;
  auto [failure, message] = takeFailure(times.takeError());
  times = makeError(failure, "{0}", firstLineOf(message));
  return failure.kind == FailureKind::Uncompilable;
}

/// The baseline's pipeline may lower the original, and the candidate's output,
/// as it does for the check.
static Expected<KernelTimes> timeLowered(const Judge &judge, const Group &group,
                                         const FunctionTimingJob &job,
                                         bool lowersOriginal,
                                         bool lowersCandidate) {
  FunctionTimingRequest request{
      .options = {judge.seed, judge.functions.trials, job.timer,
                  job.timesCodegen ? codegenSamples : 0, job.verify,
                  judge.tolerance}};
  RB_TRY_ASSIGN(request.group,
                compilerOf(judge, Arm::Baseline).translate("", group.ir));
  RB_TRY_ASSIGN(request.reference,
                prepareToTime(judge, Arm::Baseline, group.ir, lowersOriginal));
  for (const auto &[arm, ir] : job.outputs) {
    RB_TRY_ASSIGN(request.outputs.emplace_back(),
                  prepareToTime(judge, arm, ir,
                                lowersCandidate && arm == Arm::Candidate));
  }
  Expected<KernelTimes> times = askForTimes(judge, request);
  auto restore = [&](TimedText &text) {
    return restoreCustomForm(compilerOf(judge, text.arm), text.ir);
  };
  if (!mayNeedAnotherForm(times) || !judge.readsGenericForm ||
      !restore(request.reference) || !llvm::all_of(request.outputs, restore))
    return times;
  consumeError(times.takeError());
  return askForTimes(judge, request);
}

Expected<KernelTimes> bench::timeFunction(const Judge &judge,
                                          const Group &group,
                                          const FunctionTimingJob &job) {
  Expected<KernelTimes> first = timeLowered(judge, group, job, false, false);
  if (!mayNeedAnotherForm(first) || !judge.functions.baseline)
    return first;
  for (auto [lowersOriginal, lowersCandidate] :
       {std::pair(false, true), {true, false}, {true, true}}) {
    Expected<KernelTimes> again =
        timeLowered(judge, group, job, lowersOriginal, lowersCandidate);
    if (!mayNeedAnotherForm(again)) {
      consumeError(first.takeError());
      return again;
    }
    consumeError(again.takeError());
  }
  return first;
}

static Expected<OwningOpRef<ModuleOp>> parseToTime(MLIRContext &context,
                                                   const TimedText &text) {
  OwningOpRef<ModuleOp> module;
  Error error = parseModule(context, text.ir, "<lowered>").moveInto(module);
  if (!error && text.generic)
    error = checkKeepsProperties(*text.generic, *module);
  RB_TRY(withKind(FailureKind::Uncompilable,
                  withContext("it cannot be run", std::move(error))));
  return module;
}

static Expected<KernelTimes>
timeInWorker(WorkerServer &server, MLIRContext &context,
             const FunctionTimingRequest &request) {
  RB_TRY_ASSIGN(OwningOpRef<ModuleOp> reference,
                parseToTime(context, request.reference));
  // Only the original's signature is needed, and this build may be unable to
  // parse it.
  OwningOpRef<ModuleOp> group;
  bool hasOriginal =
      !errorToBool(
          parseModule(context, request.group, "<group>").moveInto(group)) &&
      kernelOf(*group);
  FunctionOpInterface kernel = kernelOf(hasOriginal ? *group : *reference);
  FunctionOpInterface trusted =
      kernel ? findCounterpart(*reference, kernel) : nullptr;
  if (!trusted)
    return makeError(FailureKind::Uncompilable,
                     "it is in a dialect that this build lacks");

  SmallVector<OwningOpRef<ModuleOp>, 2> modules;
  SmallVector<TimedSubject, 2> subjects;
  for (const TimedText &output : request.outputs) {
    RB_TRY_ASSIGN(modules.emplace_back(), parseToTime(context, output));
    subjects.push_back({"the " + nameOf(output.arm).str(),
                        findCounterpart(*modules.back(), kernel)});
    if (!subjects.back().function)
      return makeError(
          FailureKind::Uncompilable,
          "{0} leaves no function of that name in upstream's dialects",
          subjects.back().name);
  }
  std::function<Error()> keepAlive = makeKeepAlive(server);
  RB_TRY_ASSIGN(FunctionTimes found, timeFunctions(kernel, trusted, subjects,
                                                   request.options, keepAlive));
  KernelTimes times{.arms = std::move(found.timings),
                    .sameCode = found.sameCode,
                    .bytes = found.bytes,
                    .clock = found.clock,
                    .inputs = found.inputs};
  if (request.options.codegenSamples > 0) {
    llvm::transform(found.codegenSamplesNs, std::back_inserter(times.codegenNs),
                    median);
    times.codegenSamplesNs = std::move(found.codegenSamplesNs);
  }
  return times;
}

void bench::serveFunctionTiming(
    WorkerServer &server, std::shared_ptr<const DialectRegistry> dialects) {
  server.on<FunctionTimingRequest>(
      "time-function", [&server, dialects = std::move(dialects)](
                           const FunctionTimingRequest &request) {
        return timeInWorker(server, *createContext(*dialects), request);
      });
}
