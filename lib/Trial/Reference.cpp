#include "Reference.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::bench::trial;

/// The least and the greatest budget of steps for a trial.
static constexpr int64_t leastBudget = 10'000, mostBudget = 1'000'000'000;

SmallVector<Binding> trial::findBindings(const Signature &signature,
                                         FunctionOpInterface function,
                                         const Frame &frame) {
  if (isa<LLVM::LLVMFuncOp>(*function))
    return findBindings(signature, frame);
  std::optional<Signature> declared =
      expectedToOptional(Signature::of(function));
  return declared ? findBindings(signature, frame, &*declared)
                  : SmallVector<Binding>();
}

// Prefer the original's types, which say more than a lowering's, if they still
// fit.
Error Reference::bind(FunctionOpInterface original,
                      FunctionOpInterface function) {
  auto needsExtents = [&](const Binding &way) {
    return llvm::any_of(
        llvm::zip_equal(way.results, interface.signature.results),
        [](auto pair) {
          auto [result, port] = pair;
          return result.kind == Binding::Result::Kind::OutParameter &&
                 (port.isUnranked || ShapedType::isDynamicShape(port.shape));
        });
  };
  for (FunctionOpInterface source : {original, function}) {
    Expected<Signature> signature = Signature::of(source);
    if (!signature && source == function)
      return signature.takeError();
    if (!signature) {
      consumeError(signature.takeError());
      continue;
    }
    interface.signature = std::move(*signature);
    declaration = source;
    if (llvm::any_of(interface.signature.results, [](const Port &port) {
          return port.kind == Port::Kind::Pointer;
        }))
      return makeError("it returns a pointer, which cannot be compared");
    SmallVector<Binding> ways =
        findBindings(interface.signature, function, plain.frame);
    if (ways.size() == 1 && !needsExtents(ways.front())) {
      binding = ways.front();
      return Error::success();
    }
  }
  return makeError("a function of type {0} cannot be called",
                   function.getFunctionType());
}

/// Raises the budget if the estimate of the work was too low for every trial.
Error Reference::calibrate() {
  std::optional<Trial> longest;
  int64_t spent = 0;
  for (int64_t number = 0; number < 64 && spent < 64 * leastBudget; ++number) {
    Trial trial = source.draw(number);
    Outcome outcome = plain.run({trial, binding, budget});
    if (!outcome.fault && (!longest || outcome.steps > 16)) {
      budget = std::max(budget, 4 * outcome.steps);
      return Error::success();
    }
    spent += outcome.steps + trial.elements();
    if (outcome.fault && outcome.fault->kind == Fault::Kind::TooLong &&
        !longest)
      longest = std::move(trial);
    if (source.isFixed())
      break;
  }
  if (!longest)
    return Error::success();
  RB_TRY_ASSIGN(
      plain, Executable::compile(lowered, interface, {Role::Reference, true}));
  Outcome outcome = plain.run({*longest, binding, budget + mostBudget});
  if (!outcome.fault)
    budget = std::max(budget, 4 * outcome.steps);
  return Error::success();
}

Expected<std::unique_ptr<Reference>>
Reference::create(FunctionOpInterface original, FunctionOpInterface function,
                  uint64_t seed, const TrialOptions &options) {
  auto reference = std::make_unique<Reference>();
  Interface &interface = reference->interface;
  RB_TRY(Signature::of(function).takeError());
  RB_TRY_ASSIGN(interface.externals,
                Externals::create(function, options.sharedLibraries));
  RB_TRY_ASSIGN(reference->lowered,
                lowerFunction(function, Role::Reference, options));
  interface.globals = reference->lowered.globals;
  double work = reference->lowered.work;
  constexpr double mostWork = 2e10;
  if (work > mostWork)
    return makeError("one call would take {0} loop iterations",
                     llvm::format("%.2g", work));
  reference->budget = leastBudget + int64_t(8 * work);
  RB_TRY_ASSIGN(reference->plain,
                Executable::compile(reference->lowered, interface,
                                    {Role::Reference, reference->isHeavy()}));
  RB_TRY(reference->bind(original, function));
  RB_TRY_ASSIGN(reference->source,
                TrialSource::create(reference->declaration, interface.signature,
                                    seed, options));
  reference->options = options;
  reference->source.staysTame = !reference->launches().empty();
  // Skip calibration for a large estimate, which is reliable, and where an
  // extra run is costly.
  if (work < 1e7)
    RB_TRY(reference->calibrate());
  else
    reference->budget += mostBudget;
  return reference;
}

Outcome Reference::runOrRecall(const Executable &code,
                               const Executable::Call &call) {
  constexpr int64_t leastSteps = 1'000'000;
  constexpr size_t mostBytes = 128 << 20;
  std::pair key(call.trial.seed, call.noise.number());
  if (auto known = longRuns.find(key); known != longRuns.end())
    return known->second;
  Outcome outcome = code.run(call);
  size_t bytes = 0;
  for (const Observation &seen :
       llvm::concat<Observation>(outcome.events, outcome.outputs))
    bytes += sizeof(seen) + seen.value.bytes.size();
  // Do not cache a run that calls a library, which may have state of its own.
  if (outcome.steps >= leastSteps && keptBytes + bytes <= mostBytes &&
      !code.links.isOpen) {
    keptBytes += bytes;
    longRuns[key] = outcome;
  }
  return outcome;
}

/// Whether trials that took `work` are enough, if `valid` of them were valid.
static bool areEnough(int64_t tried, int64_t valid, int64_t work) {
  return tried >= 1024 || (work > 500'000 && valid >= 32) ||
         (work > 10'000'000 && valid >= 4) ||
         (work > 100'000'000 && valid >= 1) ||
         (work > 200'000'000 && tried >= 16);
}

std::optional<Fault> Reference::forEachTrial(
    function_ref<bool(const Trial &, const Outcome &)> visit) {
  std::optional<Fault> firstFault;
  std::optional<Trial> lastValid;
  int64_t valid = 0, work = 0;
  bool wasValid = true;
  for (int64_t number = 0; options.trials ? number < *options.trials
                                          : !areEnough(number, valid, work);
       ++number) {
    Trial trial =
        source.draw(number, !wasValid && lastValid ? &*lastValid : nullptr);
    Outcome outcome = runOrRecall(plain, {trial, binding, budget});
    work += outcome.steps + trial.elements();
    wasValid = !outcome.fault;
    firstFault = firstFault ? firstFault : outcome.fault;
    valid += wasValid;
    if ((wasValid && !visit(trial, outcome)) ||
        (source.isFixed() && !plain.hasSeededState()))
      break;
    // A trial with an empty argument is a useless starting point for later
    // ones.
    if (wasValid && llvm::all_of(trial.arguments, std::mem_fn(&Array::size)))
      lastValid = std::move(trial);
  }
  return valid ? std::nullopt : firstFault;
}

Expected<Outcome> Reference::runWithNoise(const Trial &trial, int64_t steps,
                                          const Noise &noise) {
  if (!noisy) {
    RB_TRY_ASSIGN(noisy, Executable::compile(lowered, interface,
                                             {Role::Reference, isHeavy(),
                                              /*isNoisy=*/true}));
  }
  return runOrRecall(*noisy,
                     {trial, binding, leastBudget + 4 * steps, nullptr, noise});
}

Expected<bool> Reference::excuseNoise(const Trial &trial,
                                      const Outcome &expected,
                                      Differences &differences) {
  int runs = !mayVary() ? 0 : expected.steps > 10'000'000 ? 10 : 32;
  for (int run = 0; run < runs && !differences.empty(); ++run) {
    Noise noise(trial.seed, run);
    RB_TRY_ASSIGN(Outcome disturbed,
                  runWithNoise(trial, expected.steps, noise));
    if (!differences.excuse(disturbed, Noise::margin / noise.strength()))
      return false;
  }
  return true;
}

Expected<Outcome> Reference::runLong(const Trial &trial, int64_t extraSteps) {
  if (!optimised) {
    Outcome outcome = plain.run({trial, binding, budget});
    if (!outcome.fault || outcome.fault->kind != Fault::Kind::TooLong)
      return outcome;
    RB_TRY_ASSIGN(optimised, Executable::compile(lowered, interface,
                                                 {Role::Reference, true}));
  }
  Outcome outcome = optimised->run({trial, binding, budget + extraSteps});
  if (!outcome.fault)
    budget = std::max(budget, outcome.steps);
  return outcome;
}

std::optional<StringRef> Reference::findUnknownCallee() const {
  for (const Stub &stub : plain.links.stubs)
    if (stub.kind == Stub::Kind::Unknown)
      return stub.name;
  return std::nullopt;
}
