#include "RewriteBench/Report/Conclusion.h"

#include "Gates.h"
#include "NextCommand.h"
#include "RewriteBench/Report/TextWidth.h"
#include "Sentences.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

std::string bench::shortName(StringRef name) { return elide(name, 32); }

std::string bench::nameStep(StringRef pass,
                            const std::optional<std::string> &rule) {
  return rule ? formatStr("rule '{0}'", elide(*rule, 40))
              : formatStr("pass '{0}'", shortName(pass));
}

/// Whole sentences, in the chosen wordings, on as few lines as hold them.
static std::vector<std::string> fillLines(const Sentences &sentences,
                                          ArrayRef<size_t> choices) {
  std::vector<std::string> lines;
  for (auto [sentence, choice] : llvm::zip_equal(sentences, choices)) {
    const std::string &text = sentence[choice];
    if (text.empty())
      continue;
    if (!lines.empty() &&
        displayWidth(lines.back() + " " + text) <= TextStyle::defaultWidth)
      lines.back() += " " + text;
    else
      lines.push_back(text);
  }
  return lines;
}

/// Says as much as fits in two lines. The first sentence gets its fullest
/// wording, then `postscript` comes last if it fits, and then the others take
/// turns to grow.
static std::string fitSentences(Sentences sentences,
                                const std::string &postscript) {
  sentences.push_back({postscript, ""});
  std::vector<size_t> choices;
  for (const Sentence &sentence : sentences)
    choices.push_back(sentence.size() - 1);
  auto grow = [&](size_t index) {
    std::vector<size_t> fuller = choices;
    while (fuller[index]-- > 0) {
      if (displayWidth(sentences[index][fuller[index]]) <=
              TextStyle::defaultWidth &&
          fillLines(sentences, fuller).size() <= 2) {
        choices = fuller;
        return true;
      }
    }
    return false;
  };
  for (bool grew = true; grew;)
    grew = grow(0);
  grow(sentences.size() - 1);
  for (bool grew = true; grew;) {
    grew = false;
    for (size_t index : llvm::seq(sentences.size()))
      grew |= grow(index);
  }
  return llvm::join(fillLines(sentences, choices), "\n");
}

/// `sentences` say what failed, if anything did.
static std::string compose(const Report &report, Sentences sentences,
                           const Sentences &costs, StringRef nextStep) {
  Sentences checks;
  sayWhatWasChecked(report, checks);
  // That nothing was checked is the main news, unless the command never checks.
  bool leadsWithChecks =
      !sentences.empty() ||
      (!isAnythingChecked(report) && !report.growth && !isLedgerOnly(report));
  llvm::append_range(sentences, leadsWithChecks ? checks : costs);
  llvm::append_range(sentences, leadsWithChecks ? costs : checks);
  return formatStr("{0}\n{1}",
                   fitSentences(sentences, choosePostscript(report)), nextStep);
}

std::string bench::conclude(const Report &report) {
  Sentences failures, costs;
  sayWhatFailed(report, report.summary.gates, failures);
  sayWhatItCosts(report, costs);
  if (report.summary.exitCode == 0 && report.summary.gates.empty() &&
      report.summary.interrupted != true && hasAnyGate(report.gates))
    costs.push_back({"Every gate passed.", ""});
  return compose(report, failures, costs, chooseNextStep(report));
}

std::string bench::conclude(const Diff &diff, const NamedReport &before,
                            const NamedReport &now) {
  Sentences failures, costs;
  sayWhatFailed(now.report, diff.gates, failures);
  if (isPartial(before.report.summary))
    failures.insert(failures.begin(), Sentence{"THE OLD REPORT IS PARTIAL."});
  sayWhatItCosts(diff, costs);
  return compose(now.report, failures, costs,
                 chooseNextStep(diff, before, now));
}

ConclusionParts bench::splitConclusion(StringRef conclusion) {
  ConclusionParts parts;
  conclusion.split(parts.findings, '\n');
  std::tie(parts.advice, parts.command) =
      parts.findings.pop_back_val().split(": ");
  return parts;
}
