#include "RewriteBench/Dialect/SharedConstants.h"
#include "RewriteBench/Results/RuleNames.h"
#include "RewriteBench/Support/Interruption.h"
#include "RewriteBench/Trace/AskWorker.h"
#include "RewriteBench/Trace/LoweringService.h"
#include "Whereabouts.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::bench;

static constexpr Seconds setUpTimeout(60);

std::string LoweringSetup::irToSend(const Group &group) const {
  if (!constants)
    return group.ir;
  return expandsConstants ? expandConstants(group.ir, *constants)
                          : expandSharedOps(group.ir, *constants);
}

Error LoweringWorker::start() {
  return retryErrorIfKilled([&]() -> Error {
    sent.clear();
    copiedBytes = 0;
    RB_TRY_ASSIGN(whereabouts, Whereabouts::create());
    setup.whereaboutsFile = whereabouts->path();
    RB_TRY_ASSIGN(worker, Worker::start(program));
    Error error = worker->call<bool>("setup", setup, setUpTimeout).takeError();
    if (!error)
      return Error::success();
    bool died = !worker->isAlive();
    stop();
    return died ? withContext("loading the plugins", std::move(error))
                : std::move(error);
  });
}

Expected<Worker *> LoweringWorker::connect() {
  if (!worker || !worker->isAlive())
    RB_TRY(start());
  return worker.get();
}

template <typename Reply>
Expected<Reply> LoweringWorker::call(StringRef verb, LoweringRequest request,
                                     const Group &group,
                                     Worker::EventHandler onEvent) {
  // A worker keeps each group, with a copy of what it shares with others.
  constexpr size_t mostCopiedBytes = 16 << 20;
  if (copiedBytes > mostCopiedBytes && !sent.contains(group.key))
    stop();
  request.key = group.key;
  return retryIfKilled([&]() -> Expected<Reply> {
    RB_TRY_ASSIGN(Worker * live, connect());
    if (sent.insert(group.key).second) {
      request.ir = setup.irToSend(group);
      copiedBytes +=
          std::max(request.ir->size(), group.ir.size()) - group.ir.size();
    }
    // The worker reports each pass or run, which restarts the timeout.
    whereabouts->reset();
    llvm::SaveAndRestore patience(
        live->extendTimeout,
        {std::bind_front(&Whereabouts::timeLeft, whereabouts.get())});
    return live->call<Reply>(verb, request, timeout, onEvent);
  });
}

Error LoweringWorker::validate(StringRef pipeline) {
  return askWorker<bool>(*this, "validate", LoweringRequest{pipeline.str()},
                         setUpTimeout)
      .takeError();
}

Expected<std::string> LoweringWorker::spellOut(StringRef pipeline) {
  return askWorker<std::string>(*this, "spell_out",
                                LoweringRequest{pipeline.str()}, setUpTimeout);
}

Expected<std::string> LoweringWorker::expand(StringRef pipeline) {
  return askWorker<std::string>(*this, "expand",
                                LoweringRequest{pipeline.str()}, setUpTimeout);
}

Expected<std::vector<RuleInfo>>
LoweringWorker::listRules(const std::vector<std::string> &files) {
  return askWorker<std::vector<RuleInfo>>(*this, "rules", files, setUpTimeout);
}

Expected<Lowered> LoweringWorker::lower(StringRef pipeline, const Group &group,
                                        bool recordSteps) {
  return requestLowering({.pipeline = pipeline.str(), .steps = recordSteps},
                         group);
}

Expected<History> LoweringWorker::trace(StringRef pipeline,
                                        const Group &group) {
  RB_TRY_ASSIGN(Lowered lowered, requestLowering({.pipeline = pipeline.str(),
                                                  .steps = true,
                                                  .keepsTimeline = true},
                                                 group));
  if (!lowered.timeline)
    return historyOfSteps(std::move(lowered));
  // There were too many steps to record, so each one that is asked for comes
  // from a run that stops there.
  History history{.steps = {Step()}};
  for (int64_t index : lowered.timeline->rows) {
    const LedgerRow &row = lowered.ledger->rows[index];
    history.steps.push_back({row.pass, row.rule});
  }
  history.textAfter = [this, group, pipeline = pipeline.str(),
                       last = std::move(lowered.ir),
                       points = std::move(lowered.timeline->points)](
                          size_t step) -> Expected<std::string> {
    if (step == 0 || step == points.size())
      return step == 0 ? group.ir : last;
    RB_TRY_ASSIGN(Lowered stopped, requestLowering({.pipeline = pipeline,
                                                    .stopAt = points[step - 1]},
                                                   group));
    return stopped.ir;
  };
  return history;
}

Expected<Lowered> LoweringWorker::requestLowering(LoweringRequest request,
                                                  const Group &group) {
  std::optional<std::string> pass;
  request.omitsCopy = true;
  Expected<Lowered> result = call<Lowered>(
      "lower", std::move(request), group,
      [&](const json::Value &event) { pass = event.getAsString(); });
  if (result && result->indexIr.empty())
    result->indexIr = result->ir;
  if (result && setup.expandsConstants && setup.constants)
    result->ir = abbreviateConstants(result->ir, *setup.constants);
  if (result || !pass)
    return result;
  auto [failure, message] = takeFailure(result.takeError());
  failure.pass = pass;
  if (!worker || !worker->isAlive())
    failure.rule = whereabouts->rule();
  if (failure.rule)
    message += formatStr(" (it was in {0}'{1}')",
                         namesPattern(*failure.rule) ? "the pattern " : "",
                         *failure.rule);
  return makeError(failure, "in pass '{0}', {1}", *pass, message);
}

Expected<double> LoweringWorker::time(StringRef pipeline, const Group &group) {
  return call<double>("time", {pipeline.str()}, group);
}

Expected<Ledger> LoweringWorker::profile(StringRef pipeline, const Group &group,
                                         double seconds) {
  return call<Ledger>("profile",
                      {.pipeline = pipeline.str(), .seconds = seconds}, group);
}

Expected<Proofs> LoweringWorker::prove(StringRef pipeline, const Group &group,
                                       double seconds) {
  llvm::SaveAndRestore longer(timeout, timeout + Seconds(seconds));
  return call<Proofs>("prove", {.pipeline = pipeline.str(), .seconds = seconds},
                      group);
}
