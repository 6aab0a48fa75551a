//===- Suite.cpp ----------------------------------------------------------===//
//
// What a suite's report says of its tests and patterns.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Report/Suite.h"

#include "RewriteBench/Report/Format.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::bench;

void bench::finishSuite(Report &report) {
  std::vector<Omission> &leftOut = report.suite->leftOut;
  llvm::sort(leftOut);
  leftOut.erase(llvm::unique(leftOut), leftOut.end());
  // A shard may well be empty.
  if (report.shard ? report.summary.schedule.distinct == 0
                   : report.kernels.empty())
    report.summary.error = "nothing in the suite could be measured";
}

static StringRef explainOmission(OmissionReason reason) {
  constexpr std::array meanings{
      "that cannot be read",
      "with no RUN line for an *-opt program",
      "marked XFAIL",
      "with an expected error",
      "whose input is not the test",
      "with a substitution that only lit knows",
      "with no pass",
      "with a pass or an option that the compiler lacks",
      "that cannot be parsed",
      "with no function",
      "on which a pass prints to standard output",
      "on which a pass fails without the rest of the module",
      "on which a pass fails, in a test with REQUIRES or UNSUPPORTED",
      "on which a pipeline fails, but not in a fresh process",
      "that only the candidate's compiler can run",
      "that the candidate's compiler can no longer run"};
  static_assert(meanings.size() == enumNames(OmissionReason()).size());
  return meanings[size_t(reason)];
}

/// What is left out for that reason.
static StringRef unitOfOmission(OmissionReason reason) {
  using enum OmissionReason;
  if (llvm::is_contained({Unreadable, NoRunLine, ExpectedFailure}, reason))
    return "test";
  if (llvm::is_contained({OtherInput, Substitution, NoPipeline, UnknownPass},
                         reason))
    return "RUN line";
  if (llvm::is_contained({Unparsable, NoFunction}, reason))
    return "part";
  return llvm::is_contained({Negative, NewInCandidate, LostInCandidate}, reason)
             ? "case"
             : "kernel";
}

static std::string locateOmission(const Omission &omission) {
  std::string place = omission.test;
  if (omission.line)
    place += formatStr(":{0}", *omission.line);
  return omission.detail.empty() ? place : place + " (" + omission.detail + ")";
}

/// A line for each reason, with its first example.
static void addOmissions(const SuiteRecord &suite, std::vector<Line> &lines) {
  std::map<OmissionReason, std::vector<const Omission *>> byReason;
  for (const Omission &omission : suite.leftOut)
    byReason[omission.reason].push_back(&omission);
  for (const auto &[reason, all] : byReason)
    lines.push_back(
        {"left out",
         formatStr("{0} {1}: {2}{3}",
                   plural(int64_t(all.size()), unitOfOmission(reason)),
                   explainOmission(reason), locateOmission(*all.front()),
                   all.size() > 1 ? ", ..." : ""),
         reason == OmissionReason::LostInCandidate ? Tone::Bad
                                                   : Tone::Doubtful});
}

namespace {
/// The names of a suite's patterns, by what became of them.
struct PatternOutcomes {
  explicit PatternOutcomes(const SuiteRecord &suite) {
    for (const auto &[name, tally] : suite.patterns) {
      if (tally.hits > 0)
        fired.push_back(name);
      else
        (tally.uncounted > 0 ? unknown : unfired).push_back(name);
    }
  }

  SmallVector<StringRef> fired, unfired, unknown;
};
} // namespace

static void addPatterns(const SuiteRecord &suite, size_t top,
                        std::vector<Line> &lines) {
  auto [fired, unfired, unknown] = PatternOutcomes(suite);
  lines.push_back(
      {"patterns", formatStr("{0} fired, and {1} never did. A pattern that was "
                             "tried on no op may be missing from these.",
                             fired.size(), unfired.size())});
  if (!unknown.empty())
    lines.push_back(
        {"", formatStr("Of {0} more, the compiler does not say whether they "
                       "fired.",
                       unknown.size())});
  ArrayRef<StringRef> shown = ArrayRef(unfired).take_front(top);
  if (!shown.empty())
    lines.push_back({"unfired",
                     llvm::join(shown, "; ") +
                         (shown.size() < unfired.size() ? "; ..." : ""),
                     Tone::Doubtful});
}

static std::string describeSuite(const Report &report) {
  llvm::StringSet<> tests, pipelines;
  int64_t uses = 0;
  for (const KernelResult &kernel : report.kernels) {
    uses += kernel.count;
    if (kernel.tests)
      tests.insert_range(*kernel.tests);
    if (kernel.pipelines)
      pipelines.insert(kernel.pipelines->candidate);
  }
  return formatStr("{0}: {1}, {2} distinct, from {3} of {4}, under {5}",
                   report.model, plural(uses, "kernel"), report.kernels.size(),
                   tests.size(), plural(report.suite->tests, "test"),
                   plural(pipelines.size(), "pipeline"));
}

void bench::addSuiteToDigest(const Report &report, size_t top, Digest &digest) {
  if (!report.suite)
    return;
  digest.title = describeSuite(report);
  digest.table.columns.push_back({"pipeline", false, Need::High});
  for (auto [row, kernel] : llvm::zip(digest.table.rows, report.kernels))
    row.push_back({kernel.pipelines ? kernel.pipelines->candidate : "-"});
  std::vector<Line> lines;
  addOmissions(*report.suite, lines);
  if (report.options.opts)
    lines.push_back(
        {"patterns",
         "not known: an *-opt program does not say which ones fire"});
  else
    addPatterns(*report.suite, top, lines);
  digest.summary.insert(digest.summary.begin(), lines.begin(), lines.end());
}

static std::string countsLine(StringRef text) {
  return paint(text, Tone::Plain, /*color=*/false) + "\n";
}

std::string bench::renderKernelOrigin(const KernelResult &kernel,
                                      const KernelResult *previous) {
  auto describe = [](const KernelResult *own) {
    if (!own || !own->pipelines || !own->tests || own->tests->empty())
      return std::string();
    return countsLine(formatStr("from {0} pipeline={1}", own->tests->front(),
                                own->pipelines->candidate));
  };
  std::string line = describe(&kernel);
  return line == describe(previous) ? "" : line;
}

std::string bench::renderSuiteCounts(const Report &report) {
  if (!report.suite)
    return "";
  const SuiteRecord &suite = *report.suite;
  std::string text;
  for (const Omission &omission : suite.leftOut)
    text += countsLine(formatStr("left-out reason={0} at={1}",
                                 nameOf(omission.reason),
                                 locateOmission(omission)));
  auto [fired, unfired, unknown] = PatternOutcomes(suite);
  for (StringRef name : unfired)
    text += countsLine(formatStr("unfired attempts={0} pattern={1}",
                                 suite.patterns.at(name.str()).attempts, name));
  auto countOf = [&](ArrayRef<StringRef> names) {
    return report.options.opts ? "-" : std::to_string(names.size());
  };
  return text + formatStr("suite tests={0} left_out={1} patterns_fired={2} "
                          "patterns_unfired={3} patterns_unknown={4}\n",
                          suite.tests, suite.leftOut.size(), countOf(fired),
                          countOf(unfired), countOf(unknown));
}
