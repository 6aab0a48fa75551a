//===- CheckSentences.cpp -------------------------------------------------===//
//
// What a conclusion says of failures, gates and checks.
//
//===----------------------------------------------------------------------===//

#include "Gates.h"
#include "RewriteBench/Report/Format.h"
#include "RewriteBench/Report/TextWidth.h"
#include "RewriteBench/Support/Printable.h"
#include "Sentences.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

static int64_t countChecks(const Report &report, CheckStatus status) {
  return llvm::count_if(report.kernels, [&](const KernelResult &kernel) {
    return kernel.check.status == status;
  });
}

bool bench::isAnythingChecked(const Report &report) {
  return countChecks(report, CheckStatus::Match) > 0 ||
         report.summary.check == CheckStatus::Mismatch;
}

bool bench::hasAnyGate(const Gates &gates) {
  return json::Value(gates) != json::Value(Gates());
}

int64_t bench::countLostCases(const Report &report) {
  if (!report.suite)
    return 0;
  return llvm::count_if(report.suite->leftOut, [](const Omission &omission) {
    return omission.reason == OmissionReason::LostInCandidate;
  });
}

const KernelResult *
bench::findKernel(const Report &report,
                  function_ref<bool(const KernelResult &)> isWanted) {
  auto found = llvm::find_if(report.kernels, isWanted);
  return found == report.kernels.end() ? nullptr : &*found;
}

const KernelResult *bench::findMismatch(const Report &report) {
  const KernelResult *blamed =
      findKernel(report, [](const KernelResult &kernel) {
        return kernel.check.status == CheckStatus::Mismatch && kernel.blame;
      });
  return blamed ? blamed : findKernel(report, [](const KernelResult &kernel) {
    return kernel.check.status == CheckStatus::Mismatch;
  });
}

static bool hasFailed(const KernelResult &kernel) {
  return kernel.error.has_value();
}

const KernelResult *bench::findFailedKernel(const Report &report) {
  return findKernel(report, hasFailed);
}

const KernelResult *bench::findUnchecked(const Report &report) {
  return findKernel(report, [](const KernelResult &kernel) {
    return !kernel.hasGoneWrong() && kernel.check.status != CheckStatus::Match;
  });
}

//===----------------------------------------------------------------------===//
// Failures
//===----------------------------------------------------------------------===//

/// `causeOf` gives a kernel's cause in full or in brief, or else nothing. That
/// of `example` is given for all the kernels only if they share it.
static Sentence
sayFault(StringRef headline, StringRef preposition, const Report &report,
         const KernelResult &example,
         function_ref<bool(const KernelResult &)> hasFault,
         function_ref<std::string(const KernelResult &, bool inFull)> causeOf) {
  int64_t count = 0;
  bool isShared = true;
  for (const KernelResult &kernel :
       llvm::make_filter_range(report.kernels, hasFault)) {
    ++count;
    isShared &= causeOf(kernel, true) == causeOf(example, true);
  }
  std::string start =
      formatStr("{0} {1} {2}", headline, preposition,
                count == 1 ? shortName(example.name)
                           : formatStr("{0} of {1} kernels", count,
                                       report.kernels.size()));
  Sentence sentence;
  for (bool inFull : {true, false})
    if (std::string cause = causeOf(example, inFull); !cause.empty())
      sentence.push_back(
          formatStr("{0}{1} {2}.", start, isShared ? "," : ", some", cause));
  sentence.insert(sentence.end(), {start + ".", headline.str() + "."});
  return sentence;
}

static std::string nameCulprit(Arm arm, StringRef pass,
                               const std::optional<std::string> &rule,
                               bool inFull) {
  return formatStr("{0}{1}{2}", arm == Arm::Baseline ? "the baseline's " : "",
                   nameStep(pass, rule),
                   inFull && rule ? " in " + nameStep(pass, std::nullopt) : "");
}

static std::string explainMismatch(const KernelResult &kernel, bool inFull) {
  if (const std::optional<Blame> &blame = kernel.blame)
    return formatStr("from {0}{1}",
                     nameCulprit(blame->arm, blame->pass, blame->rule, inFull),
                     blame->uncheckedPasses ? " or an earlier pass" : "");
  const std::string *refuted =
      kernel.proofs ? kernel.proofs->findRefuted() : nullptr;
  return refuted ? "as Z3 refutes " + elide(Proofs::describe(*refuted), 48)
                 : "";
}

static std::string explainFailure(const KernelResult &kernel, bool inFull) {
  if (!kernel.failure)
    return "";
  const auto &[kind, arm, pass, rule] = *kernel.failure;
  std::string text = "with " + nameOf(kind).str();
  if (kind == FailureKind::Other || kind == FailureKind::PassFailed)
    text = "with an error";
  else if (kind == FailureKind::Crash || kind == FailureKind::Timeout)
    text = "with a " + nameOf(kind).str();
  else if (kind == FailureKind::OutOfMemory || kind == FailureKind::Killed)
    text = nameOf(kind);
  if (pass)
    return text + " in " +
           nameCulprit(arm.value_or(Arm::Candidate), *pass, rule, inFull);
  return arm ? formatStr("{0} in the {1}", text, nameOf(*arm)) : text;
}

static void sayGates(ArrayRef<GateFinding> findings, GateStatus status,
                     Sentences &sentences) {
  llvm::SetVector<StringRef> gates, kernels;
  SmallVector<StringRef> messages;
  for (const GateFinding &finding : findings) {
    if (finding.status != status)
      continue;
    gates.insert(finding.gate);
    messages.push_back(finding.message);
    if (finding.kernel)
      kernels.insert(*finding.kernel);
  }
  if (gates.empty())
    return;
  StringRef headline =
      status == GateStatus::Exceeded ? "GATE FAILED" : "GATE UNCLEAR";
  std::string start =
      printable(formatStr("{0}: --{1}", headline, llvm::join(gates, ", --")));
  Sentence &sentence = sentences.emplace_back();
  if (messages.size() == 1)
    sentence.push_back(
        formatStr("{0}: {1}.", start, printable(messages.front())));
  if (!kernels.empty())
    sentence.push_back(formatStr(
        "{0}, on {1}.", start,
        kernels.size() == 1 ? shortName(kernels.front())
                            : plural(int64_t(kernels.size()), "kernel")));
  sentence.insert(sentence.end(), {start + ".", headline.str() + "."});
}

void bench::sayWhatFailed(const Report &report, ArrayRef<GateFinding> findings,
                          Sentences &sentences) {
  const Summary &summary = report.summary;
  if (summary.interrupted == true)
    sentences.push_back(
        {"INTERRUPTED: this report is partial, and passes no gate.",
         "INTERRUPTED."});
  if (const KernelResult *wrong = findMismatch(report))
    sentences.push_back(sayFault(
        "WRONG RESULTS", "in", report, *wrong,
        [](const KernelResult &kernel) {
          return kernel.check.status == CheckStatus::Mismatch;
        },
        explainMismatch));
  else if (summary.modelCheck.status == CheckStatus::Mismatch)
    sentences.push_back(
        {"WRONG RESULTS from the model as a whole.", "WRONG RESULTS."});

  if (const KernelResult *failed = findFailedKernel(report))
    sentences.push_back(sayFault("PIPELINE FAILED", "on", report, *failed,
                                 hasFailed, explainFailure));
  if (int64_t lost = countLostCases(report))
    sentences.push_back(
        {formatStr(
             "CASES LOST: the candidate's compiler can no longer run {0}.",
             plural(lost, "case")),
         "CASES LOST."});
  // An interrupted run has that for its error, and every gate unclear.
  if (summary.error && summary.interrupted != true) {
    StringRef why = firstLineOf(*summary.error).rtrim('.');
    sentences.push_back({formatStr("ERROR: {0}.", elide(why, 92)),
                         formatStr("ERROR: {0}.", elide(why, 48)), "ERROR."});
  }
  sayGates(findings, GateStatus::Exceeded, sentences);
  if (summary.interrupted != true &&
      llvm::none_of(findings, [](const GateFinding &finding) {
        return finding.status == GateStatus::Exceeded;
      }))
    sayGates(findings, GateStatus::Unclear, sentences);
}

//===----------------------------------------------------------------------===//
// Checks
//===----------------------------------------------------------------------===//

/// "2 inconclusive, 1 skipped".
static std::string listUnchecked(const Report &report) {
  Tally tally;
  for (CheckStatus status : {CheckStatus::Inconclusive, CheckStatus::Skipped})
    if (int64_t count = countChecks(report, status))
      tally[nameOf(status).str()] = count;
  return tally.empty() ? "" : formatTally(tally);
}

static Sentence sayNothingWasChecked(const Report &report) {
  std::string start = "NOTHING WAS CHECKED", shortest = start + ".";
  if (report.growth || isLedgerOnly(report))
    return {start + ": this command runs no kernel.", shortest};
  if (report.kernels.empty())
    return {start + ": the report has no kernel.", shortest};
  if (!report.options.verify)
    return {start + " (--no-verify), so the results may be wrong.",
            start + " (--no-verify).", shortest};
  return {formatStr("{0}: {1}, out of {2}.", start, listUnchecked(report),
                    plural(int64_t(report.kernels.size()), "kernel")),
          shortest};
}

std::string bench::choosePostscript(const Report &report) {
  const KernelResult *kernel = findMismatch(report);
  if (!kernel)
    kernel = findFailedKernel(report);
  if (kernel)
    return kernel->reproducer && kernel->reproducerFails != false
               ? "Reproducer: " + printable(*kernel->reproducer)
               : "";
  kernel = findUnchecked(report);
  if (!kernel || !kernel->check.reason || isAnythingChecked(report) ||
      !report.options.verify || isPartial(report.summary))
    return "";
  return elide(formatStr("{0}: {1}", shortName(kernel->name),
                         firstLineOf(*kernel->check.reason)),
               TextStyle::defaultWidth);
}

/// Whether any GPU code was checked in the simulator. A function's launches may
/// be, whatever the report's device, and its check has only the device's name.
static bool usesSimulator(const Report &report) {
  if (report.device && (report.device->kind == DeviceKind::Sim ||
                        report.device->isSimulated == true))
    return true;
  return llvm::any_of(report.kernels, [](const KernelResult &kernel) {
    return kernel.check.gpu &&
           StringRef(*kernel.check.gpu).contains("simulated");
  });
}

/// How many sets of inputs the weakest match rests on, if they are counted.
static std::string describeTrials(const Report &report) {
  std::optional<int64_t> fewest;
  bool doVary = false;
  for (const KernelResult &kernel : report.kernels) {
    const std::optional<int64_t> &trials = kernel.check.trials;
    if (kernel.check.status != CheckStatus::Match || !trials)
      continue;
    doVary |= fewest && fewest != trials;
    fewest = std::min(fewest.value_or(*trials), *trials);
  }
  return fewest ? formatStr(", in {0}{1}", doVary ? "at least " : "",
                            plural(*fewest, "trial"))
                : "";
}

static Sentence sayMatches(const Report &report) {
  int64_t matches = countChecks(report, CheckStatus::Match),
          all = int64_t(report.kernels.size());
  bool isSimulated = usesSimulator(report);
  std::string count =
                  formatStr("{0} of {1} {2}", matches, plural(all, "kernel"),
                            all == 1 ? "matches" : "match"),
              place = report.device && report.device->kind == DeviceKind::Cuda
                          ? " on the GPU"
                          : " on the CPU",
              rest = listUnchecked(report);
  if (isSimulated)
    place = " in the simulator (not a GPU)";
  if (report.options.tolerance.isGiven())
    place += ", within your tolerance";
  if (!rest.empty())
    rest = "; " + rest;
  else if (report.summary.modelCheck.status == CheckStatus::Inconclusive)
    rest = "; the whole model is inconclusive";
  std::string trials = describeTrials(report),
              brief = count + (isSimulated ? " (simulated)" : "");
  Sentence sentence{count + place + trials + rest + ".",
                    brief + trials + rest + "."};
  if (report.summary.check != CheckStatus::Match || isPartial(report.summary)) {
    sentence.push_back(brief + ".");
    return sentence;
  }
  for (std::string &wording : sentence)
    wording.insert(0, "Results agree: ");
  return sentence;
}

static void sayScope(const Report &report, Sentences &sentences) {
  int64_t all = report.summary.schedule.distinct;
  if (const std::optional<Shard> &shard = report.shard) {
    std::string name =
        formatStr("shard {0} of {1}", shard->index, shard->count);
    sentences.push_back({"This is only " + name + ".", "Only " + name + "."});
  } else if (int64_t(report.kernels.size()) < all) {
    std::string part = formatStr("{0} of {1}", report.kernels.size(), all);
    sentences.push_back(
        {"This covers only " + part + " kernels.", "Only " + part + " ran."});
  }
  if (report.suite && !report.suite->leftOut.empty())
    sentences.push_back(
        {formatStr("{0} left out.",
                   plural(int64_t(report.suite->leftOut.size()),
                          "case of the suite was", "cases of the suite were")),
         formatStr("{0} left out.", report.suite->leftOut.size())});
}

void bench::sayWhatWasChecked(const Report &report, Sentences &sentences) {
  if (!isAnythingChecked(report))
    sentences.push_back(sayNothingWasChecked(report));
  else if (countChecks(report, CheckStatus::Mismatch) <
           int64_t(report.kernels.size()))
    sentences.push_back(sayMatches(report));
  sayScope(report, sentences);
}
