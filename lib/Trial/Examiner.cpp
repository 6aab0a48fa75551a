#include "RewriteBench/Trial/Examiner.h"

#include "Differences.h"
#include "MainWriter.h"
#include "Reference.h"
#include "RewriteBench/Dialect/Text.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::bench::trial;

namespace {
/// What the trials that were compared add up to.
struct Tally {
  void add(const Outcome &expected, int64_t judged, double error = 0);
  CheckResult conclude(const std::optional<Fault> &whyNoneIsValid) const;

  int64_t trials = 0, elements = 0;
  bool hasOutputs = false, isInformative = false;
  double maxError = 0;
};

struct Counterexample {
  Trial trial;
  Finding finding;
};

class TrialExaminer : public Examiner {
public:
  TrialExaminer(FunctionOpInterface original, FunctionOpInterface trusted,
                std::unique_ptr<Reference> reference)
      : original(original), trusted(trusted), reference(std::move(reference)) {}

  Expected<CheckResult> examine(FunctionOpInterface subject,
                                const Tolerance &tolerance) override;
  CheckResult examineUnchanged() override;
  Expected<StandAlone> writeStandAlone(FunctionOpInterface subject) override;

private:
  struct Attempt {
    const Executable &subject;
    const Trial &trial;
    const Outcome &expected;
    const Tolerance &tolerance;
  };

  /// Runs the subject on one trial with each possible binding of its signature.
  /// A binding that gives a wrong result is dropped as a wrong guess. If all
  /// do, the subject is wrong.
  Expected<std::optional<Finding>>
  compare(const Attempt &attempt, SmallVector<Binding> &bindings, Tally &tally);

  FunctionOpInterface original, trusted;
  std::unique_ptr<Reference> reference;
  std::optional<CheckResult> unchanged;
  std::optional<Counterexample> counterexample;
};
} // namespace

static int64_t countDefined(const Outcome &outcome) {
  int64_t count = 0;
  for (const Observation &seen :
       llvm::concat<const Observation>(outcome.events, outcome.outputs))
    count += seen.value.size() - seen.value.undefined.count();
  return count;
}

void Tally::add(const Outcome &expected, int64_t judged, double error) {
  ++trials;
  maxError = std::max(maxError, error);
  elements = std::max(elements, judged);
  hasOutputs |= !expected.outputs.empty();
  isInformative |= judged > 0 || !expected.events.empty();
}

CheckResult Tally::conclude(const std::optional<Fault> &whyNoneIsValid) const {
  CheckResult result{.status = CheckStatus::Inconclusive, .trials = trials};
  if (whyNoneIsValid)
    result.reason =
        "no trial is valid: without the pipeline it " + whyNoneIsValid->text;
  else if (trials == 0)
    result.reason = "in every trial, rounding decides what it does";
  else if (hasOutputs && !isInformative)
    result.reason = "its outputs are empty or undefined in every trial";
  else
    result = {.status = CheckStatus::Match,
              .maxError = maxError,
              .elements = elements,
              .trials = trials};
  return result;
}

static std::optional<std::string> nameGpu(ArrayRef<GpuLaunch> launches) {
  if (launches.empty())
    return std::nullopt;
  return launches.front().deviceName();
}

/// The arguments that are small enough to show, such as "(3, [1, 2], 4x4)".
static std::string formatArguments(const Trial &trial) {
  constexpr int64_t mostElements = 4, mostArguments = 8;
  auto isSmall = [](const Array &array) {
    return array.size() <= mostElements;
  };
  std::string text;
  if (trial.arguments.size() <= mostArguments &&
      llvm::any_of(trial.arguments, isSmall)) {
    auto format = [&](const Array &array) {
      if (!isSmall(array) || array.size() == 0)
        return "<" + formatShape(array.shape) + ">";
      std::string values =
          llvm::join(llvm::map_range(llvm::seq(array.size()),
                                     [&](int64_t i) {
                                       return array.element.format(array[i]);
                                     }),
                     ", ");
      return array.shape.empty() ? values : "[" + values + "]";
    };
    text = ", given (" +
           llvm::join(llvm::map_range(trial.arguments, format), ", ") + ")";
  }
  if (trial.alias)
    text += formatStr(", where arguments {0} and {1} are one buffer",
                      trial.alias->second, trial.alias->first);
  return text;
}

/// Judges a signature that no binding fits. If only a result's shape or width
/// has changed, that is a mismatch. Any other change may be intended, as in
/// bufferization.
static Expected<CheckResult> judgeNewType(FunctionOpInterface before,
                                          FunctionOpInterface after) {
  auto isSameKind = [](Type a, Type b) {
    return a.getTypeID() == b.getTypeID() ||
           (a.isIntOrIndexOrFloat() && b.isIntOrIndexOrFloat());
  };
  std::string text =
      formatStr("its type changed from {0} to {1}", before.getFunctionType(),
                after.getFunctionType());
  if (before->getName() == after->getName() &&
      before.getArgumentTypes() == after.getArgumentTypes() &&
      llvm::equal(before.getResultTypes(), after.getResultTypes(), isSameKind))
    return CheckResult{CheckStatus::Mismatch, text};
  return makeError("{0}", text);
}

Expected<std::optional<Finding>>
TrialExaminer::compare(const Attempt &attempt, SmallVector<Binding> &bindings,
                       Tally &tally) {
  const auto &[subject, trial, expected, tolerance] = attempt;
  SmallVector<Binding> right;
  std::optional<Finding> finding;
  for (const Binding &binding : bindings) {
    Outcome actual = subject.run(
        {trial, binding, 2'000'000 + 100 * expected.steps, &expected});
    if (actual.fault && actual.fault->kind == Fault::Kind::TooLarge) {
      if (tally.trials == 0)
        return makeError("it {0}", actual.fault->text);
      return std::nullopt;
    }
    Differences differences(expected, actual, tolerance);
    RB_TRY_ASSIGN(bool tells,
                  reference->excuseNoise(trial, expected, differences));
    if (!tells)
      return std::nullopt;
    if (!differences.empty()) {
      finding = finding ? finding : differences.describe();
      continue;
    }
    if (right.empty())
      tally.add(expected, differences.judged,
                trial.isTame ? differences.maxError : 0);
    right.push_back(binding);
  }
  if (right.empty())
    return finding;
  bindings = std::move(right);
  return std::nullopt;
}

Expected<CheckResult> TrialExaminer::examine(FunctionOpInterface subject,
                                             const Tolerance &tolerance) {
  counterexample.reset();
  const Interface &interface = reference->interface;
  RB_TRY_ASSIGN(LoweredFunction lowered,
                lowerFunction(subject, Role::Subject, reference->options));
  RB_TRY_ASSIGN(Executable executable,
                Executable::compile(lowered, interface,
                                    {Role::Subject, reference->isHeavy()}));
  SmallVector<Binding> bindings =
      findBindings(interface.signature, subject, executable.frame);
  if (bindings.empty())
    return judgeNewType(trusted, subject);

  Tally tally, plain;
  std::optional<std::string> problem;
  std::optional<Fault> whyNoneIsValid =
      reference->forEachTrial([&](const Trial &trial, const Outcome &expected) {
        plain.add(expected, countDefined(expected));
        Expected<std::optional<Finding>> finding =
            compare({executable, trial, expected, tolerance}, bindings, tally);
        if (!finding)
          problem = toString(finding.takeError());
        if (!finding || !*finding)
          return !problem;
        // If the only difference is poison, keep looking for a trial with a
        // wrong value, which is better evidence.
        bool isOnlyPoison = (*finding)->isOnlyPoison;
        if (!counterexample || !isOnlyPoison)
          counterexample = {trial, std::move(**finding)};
        return isOnlyPoison;
      });
  std::optional<std::string> gpu = nameGpu(executable.launches);
  if (counterexample)
    return CheckResult{.status = CheckStatus::Mismatch,
                       .reason = counterexample->finding.text +
                                 formatArguments(counterexample->trial),
                       .firstBad = counterexample->finding.isOnlyPoison
                                       ? std::nullopt
                                       : counterexample->finding.position,
                       .trials = plain.trials,
                       .gpu = gpu};
  if (problem)
    return makeError("{0}", *problem);
  unchanged = plain.conclude(whyNoneIsValid);
  unchanged->gpu = nameGpu(reference->launches());
  CheckResult result = tally.conclude(whyNoneIsValid);
  result.gpu = gpu ? gpu : unchanged->gpu;
  return result;
}

CheckResult TrialExaminer::examineUnchanged() {
  if (!unchanged) {
    Tally tally;
    std::optional<Fault> whyNoneIsValid =
        reference->forEachTrial([&](const Trial &, const Outcome &expected) {
          tally.add(expected, countDefined(expected));
          // For a costly function, one informative trial is enough, since it is
          // compared only with itself.
          return !tally.isInformative || !reference->isHeavy() ||
                 reference->options.trials;
        });
    unchanged = tally.conclude(whyNoneIsValid);
    unchanged->gpu = nameGpu(reference->launches());
  }
  return *unchanged;
}

Expected<StandAlone>
TrialExaminer::writeStandAlone(FunctionOpInterface subject) {
  if (!counterexample)
    return makeError("no trial shows the fault");
  if (reference->declaration != original)
    return makeError("the arguments of a {0} cannot be written down",
                     original.getFunctionType());
  if (!reference->launches().empty())
    return makeError("it needs a GPU");
  if (std::optional<StringRef> callee = reference->findUnknownCallee())
    return makeError("it calls @{0}, which has no body", *callee);
  RB_TRY_ASSIGN(OwningOpRef<ModuleOp> module,
                addMain(original, reference->interface.signature,
                        counterexample->trial, counterexample->finding));
  return StandAlone{printIR(*module),
                    upstreamLowering({*module, trusted->getParentOp(),
                                      subject->getParentOp()})};
}

Expected<std::unique_ptr<Examiner>>
Examiner::create(FunctionOpInterface original, FunctionOpInterface reference,
                 uint64_t seed, const TrialOptions &options) {
  RB_TRY_ASSIGN(std::unique_ptr<Reference> ready,
                Reference::create(original, reference, seed, options));
  return std::make_unique<TrialExaminer>(original, reference, std::move(ready));
}

Expected<std::vector<FunctionOutput>>
bench::runOnce(FunctionOpInterface function, uint64_t seed,
               function_ref<void()> onLaunch) {
  RB_TRY_ASSIGN(std::unique_ptr<Reference> reference,
                Reference::create(function, function, seed, {.trials = 1}));
  onLaunch();
  std::vector<FunctionOutput> outputs;
  auto keep = [&](const Observation &seen) {
    const Array &array = seen.value;
    FunctionOutput &output = outputs.emplace_back(seen.name, array.shape);
    if (const llvm::fltSemantics *real = array.element.semantics)
      output.unitRoundoff =
          std::ldexp(1.0, -int(APFloat::semanticsPrecision(*real)));
    for (int64_t i = 0; i < array.size(); ++i) {
      APInt bits = array.element.bits == 1 ? array[i].zext(64)
                                           : array[i].sextOrTrunc(64);
      output.values.push_back(
          array.element.isFloat()
              ? array.real(i)
              : static_cast<long double>(bits.getSExtValue()));
    }
  };
  std::optional<Fault> fault =
      reference->forEachTrial([&](const Trial &, const Outcome &outcome) {
        for (auto kind :
             {Observation::Kind::Argument, Observation::Kind::Result})
          for (const Observation &seen : outcome.outputs)
            if (seen.kind == kind)
              keep(seen);
        return false;
      });
  if (fault)
    return makeError("it {0}", fault->text);
  return outputs;
}
