#include "RewriteBench/Trace/OptCompiler.h"

#include "OptActions.h"
#include "OptTimer.h"
#include "RewriteBench/Dialect/OpaqueModule.h"
#include "RewriteBench/Results/RuleNames.h"
#include "RewriteBench/Support/Files.h"

using namespace mlir;
using namespace mlir::bench;

/// A multiple of the timeout, for a run that has no pipeline, or that is slowed
/// down by logging.
static constexpr double untimedPatience = 10;

OptCompiler::OptCompiler(OptProgram program, SharedConstants constants,
                         std::shared_ptr<CopyCounts> counts)
    : program(std::move(program)), constants(std::move(constants)),
      timer(std::make_unique<OptTimer>(this->program, std::move(counts))) {}

OptCompiler::~OptCompiler() = default;

Error OptCompiler::validate(StringRef pipeline) {
  return program.spellOut(pipeline).takeError();
}

void OptCompiler::setTimeout(Seconds timeout) {
  program.limits.timeout = timeout;
}

void OptCompiler::stop() { timer->forgetSamples(); }

static std::string hashOfRequest(StringRef pipeline, StringRef ir) {
  return hashContents(pipeline) + hashContents(ir);
}

Expected<Lowered> OptCompiler::lower(StringRef pipeline, const Group &group,
                                     bool) {
  RB_TRY_ASSIGN(std::string flag, program.pipelineFlag(pipeline));
  std::string input = expandConstants(group.ir, constants);
  Expected<std::string> generic = program.toGeneric({flag}, input);
  if (!generic) {
    auto [failure, message] = takeFailure(generic.takeError());
    failure.pass = findFailingPass(program, flag, input);
    if (failure.pass)
      message = formatStr("in pass '{0}', {1}", *failure.pass, message);
    return makeError(failure, "{0}", message);
  }

  std::string hash = hashContents(*generic);
  if (!outputs.contains(hash)) {
    Lowered lowered{.rewrites = std::nullopt};
    RB_TRY(withContext("printed IR that cannot be read",
                       countOpaqueOps(*generic).moveInto(lowered.ops)));
    RB_TRY_ASSIGN(std::string custom,
                  program.toCustom({}, *generic, untimedPatience));
    translations[hashOfRequest("", abbreviateConstants(custom, constants))] =
        sharer.shareKernel(*generic, kept);
    lowered.ir = sharer.shareKernel(custom, kept);
    outputs[hash] = std::move(lowered);
  }
  Lowered lowered = outputs[hash];
  lowered.ir = lowered.indexIr =
      abbreviateConstants(expandConstants(lowered.ir, kept), constants);
  opCounts[{pipeline.str(), group.key}] = lowered.ops;
  return lowered;
}

Expected<std::string> OptCompiler::translate(StringRef pipeline, StringRef ir) {
  std::string request = hashOfRequest(pipeline, ir);
  if (auto known = translations.find(request); known != translations.end())
    return expandConstants(known->second, kept);
  RB_TRY_ASSIGN(std::string flag, program.pipelineFlag(pipeline));
  RB_TRY_ASSIGN(std::string generic,
                program.toGeneric({flag}, expandConstants(ir, constants),
                                  untimedPatience));
  translations[request] = sharer.shareKernel(generic, kept);
  return generic;
}

Expected<History> OptCompiler::trace(StringRef pipeline, const Group &group) {
  RB_TRY_ASSIGN(std::string flag, program.pipelineFlag(pipeline));
  auto input =
      std::make_shared<std::string>(expandConstants(group.ir, constants));
  auto log = std::make_shared<ActionLog>();
  RB_TRY_ASSIGN(*log, logActions(program, flag, *input, untimedPatience));
  // The IR after the first `runs` runs of passes.
  auto stopAfter = [this, flag, input, log](size_t runs,
                                            std::optional<size_t> attempts) {
    return program.toCustom({flag, log->stopAfterFlag(runs, attempts)}, *input);
  };

  History history{.steps = {Step()}};
  for (const LoggedPass &run : log->runs)
    history.steps.push_back({run.pass});
  history.textAfter = [=](size_t step) { return stopAfter(step, {}); };
  history.lookInto = [=](size_t step) {
    const LoggedPass &run = log->runs[step - 1];
    // The second step is what the pass does when each pattern is skipped.
    History within{.steps = {Step(), {run.pass}}};
    std::vector<size_t> allowed{0, run.attemptsBefore};
    for (auto [pattern, number] : run.attempts) {
      // Stop at a nested pass: once that is skipped, the later attempts have
      // other numbers.
      if (step < log->runs.size() && number >= log->runs[step].attemptsBefore)
        break;
      within.steps.push_back({run.pass, log->patterns[pattern]});
      allowed.push_back(number + 1);
    }
    within.steps.push_back({run.pass});
    within.textAfter = [=](size_t inner) {
      if (inner == 0 || inner == allowed.size())
        return stopAfter(inner == 0 ? step - 1 : step, {});
      return stopAfter(step, allowed[inner]);
    };
    return within;
  };
  return history;
}

Error OptCompiler::prepareTimer(StringRef pipeline, const Group &group) {
  if (timer->has(pipeline, group.key))
    return Error::success();
  if (!opCounts.contains({pipeline.str(), group.key}))
    RB_TRY(lower(pipeline, group, /*recordSteps=*/false).takeError());
  RB_TRY_ASSIGN(std::string generic, translate("", group.ir));
  return timer->add(pipeline, group.key, std::move(generic),
                    opCounts[{pipeline.str(), group.key}]);
}

void OptCompiler::expectSamples(StringRef pipeline,
                                ArrayRef<const Group *> groups) {
  std::vector<StringRef> keys;
  // A kernel that cannot be timed fails again when its sample is asked for.
  for (const Group *group : groups)
    if (!errorToBool(prepareTimer(pipeline, *group)))
      keys.push_back(group->key);
  timer->sampleTogether(pipeline, keys);
}

Expected<double> OptCompiler::time(StringRef pipeline, const Group &group) {
  RB_TRY(prepareTimer(pipeline, group));
  return timer->sample(pipeline, group.key);
}

Expected<Ledger> OptCompiler::profile(StringRef pipeline, const Group &group,
                                      double) {
  RB_TRY(prepareTimer(pipeline, group));
  OptTimer::Times times = timer->firstTimes(pipeline, group.key);
  RB_TRY_ASSIGN(std::string flag, program.pipelineFlag(pipeline));
  // If logging takes too long, the kernel only loses its rows for patterns.
  ActionLog log =
      expectedToOptional(
          logActions(program, flag, expandConstants(group.ir, constants), 1))
          .value_or(ActionLog());

  Ledger ledger{.unprofiledNs = times.total};
  std::map<LedgerKey, size_t> places;
  auto addAttempt = [&](const std::string &pass,
                        const std::optional<std::string> &rule) -> LedgerRow & {
    auto [entry, isNew] = places.try_emplace({pass, rule}, places.size());
    if (isNew)
      ledger.rows.push_back({pass, rule});
    ++ledger.rows[entry->second].attempts;
    return ledger.rows[entry->second];
  };
  for (const LoggedPass &run : log.runs) {
    LedgerRow &row = addAttempt(run.pass, std::nullopt);
    if (auto ns = times.passes.find(run.className); ns != times.passes.end()) {
      row.failedNs = 0;
      row.rewriteNs = ns->second;
    }
    for (const LoggedPass::Attempt &attempt : run.attempts)
      addAttempt(run.pass, log.patterns[attempt.pattern]);
  }
  return ledger;
}

Expected<Ledger> OptCompiler::timePasses(StringRef pipeline,
                                         const Group &group) {
  RB_TRY_ASSIGN(std::string flag, program.pipelineFlag(pipeline));
  std::string input = expandConstants(group.ir, constants);
  RB_TRY_ASSIGN(OptTimer::Times times, timer->timeOnce(pipeline, input));
  auto isNamed = [&](StringRef name) { return passNames.contains(name); };
  if (!llvm::all_of(times.passes.keys(), isNamed)) {
    RB_TRY_ASSIGN(auto found, findPassNames(program, flag, input));
    for (StringRef name : times.passes.keys())
      passNames.try_emplace(name, found.lookup(name));
  }
  Ledger ledger{.unprofiledNs = times.total};
  for (const auto &[name, ns] : times.passes)
    if (!passNames[name].empty() && ns >= 5 * OptTimer::resolutionNs)
      ledger.rows.push_back({.pass = passNames[name], .rewriteNs = ns});
  return ledger;
}

Expected<Proofs> OptCompiler::prove(StringRef, const Group &, double) {
  return makeError("cannot see the rewrites of an *-opt program");
}
