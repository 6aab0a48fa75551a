//===- Terminal.cpp -------------------------------------------------------===//
//
// Plain text, for people and for FileCheck.
//
//===----------------------------------------------------------------------===//

#include "IrDiff.h"
#include "Moves.h"
#include "Readings.h"
#include "RewriteBench/Report/Format.h"
#include "RewriteBench/Report/Renderers.h"
#include "RewriteBench/Report/Suite.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

std::string bench::renderText(ArrayRef<Line> lines, bool color) {
  std::string text;
  for (const Line &line : lines) {
    std::string label = line.label;
    for (StringRef part : llvm::split(line.text, '\n'))
      text += paint(formatStr("{0,-9} ", std::exchange(label, "")), line.tone,
                    color) +
              paint(part, Tone::Plain, color) + "\n";
  }
  return text;
}

static std::string renderMoves(const Moves &moves, bool color) {
  std::string text;
  if (!moves.lines.empty())
    text += "\n" + paint(Moves::heading.str() + ":", Tone::Heading, color) +
            "\n" + renderText(moves.lines, color);
  for (const auto &[title, hunks] : moves.diffs) {
    text += "\n" + paint(title + ":", Tone::Heading, color) + "\n";
    for (StringRef line : llvm::split(hunks, '\n'))
      text += paint(line, toneOfDiffLine(line), color) + "\n";
  }
  return moves.note.empty() ? text : text + "\n" + moves.note + "\n";
}

std::string bench::renderText(const Digest &digest, bool color) {
  std::string text = paint(digest.title, Tone::Heading, color) + "\n" +
                     renderText(digest.setup, color);
  if (!digest.table.rows.empty())
    text += "\n" + digest.caption + "\n" + digest.table.renderText(color);
  if (!digest.secondTable.rows.empty())
    text += "\n" + digest.secondCaption + "\n" +
            digest.secondTable.renderText(color);
  for (ArrayRef<Line> lines :
       {ArrayRef(digest.problems), ArrayRef(digest.summary)})
    if (!lines.empty())
      text += "\n" + renderText(lines, color);
  return text + renderMoves(digest.moves, color);
}

static std::string renderBlamedStep(const KernelResult &kernel, bool color) {
  if (!kernel.blame)
    return "";
  const Blame &blame = *kernel.blame;
  Step step = diffLines(blame.before, blame.after);
  auto list = [&](StringRef title, StringRef ir, StringRef mark,
                  ArrayRef<int64_t> changed) {
    std::string text = "\n" + paint(title, Tone::Heading, color) + "\n";
    int64_t number = 0;
    for (StringRef line : llvm::split(ir, '\n')) {
      bool isChanged = llvm::is_contained(changed, number++);
      text += paint(formatStr("{0,1} {1}", isChanged ? mark : "", line),
                    isChanged ? Tone::Bad : Tone::Plain, color) +
              "\n";
    }
    return text;
  };
  std::string name = blame.rule.value_or(blame.pass);
  return list("Before " + name + ":", blame.before, "-", step.removed) +
         list("After it, " + blame.effect + ":", blame.after, "+",
              llvm::map_to_vector(
                  step.added, [](const Step::Line &line) { return line.at; }));
}

std::string bench::renderProblems(const KernelResult &kernel, bool color) {
  return renderText(listProblems(kernel, /*withCheck=*/true), color) +
         renderBlamedStep(kernel, color);
}

std::string bench::renderTerminal(const Report &report, size_t top,
                                  bool color) {
  std::string text = report.options.countsOnly
                         ? renderCounts(report)
                         : renderText(digestReport(report, top), color);
  // Tests written for --against alone expect nothing after the total.
  if (report.options.countsOnly &&
      (!report.options.against || report.gates.requireSameIr == true))
    text += renderMoves(findMoves(report), /*color=*/false);
  // One rule tends to break many kernels, so each is shown once, at its
  // smallest.
  std::map<std::string, const KernelResult *> examples;
  for (const KernelResult &kernel : report.kernels) {
    if (!kernel.blame)
      continue;
    const KernelResult *&example =
        examples[kernel.blame->rule.value_or(kernel.blame->pass)];
    if (!example || kernel.blame->after.size() < example->blame->after.size())
      example = &kernel;
  }
  for (const auto &[culprit, kernel] : examples)
    text += renderBlamedStep(*kernel, color && !report.options.countsOnly);
  return text;
}

template <typename Figures>
static std::string describeCounts(const PerArm<Figures> &arms) {
  std::string readings;
  for (auto [name, field] : {std::pair("instructions", &Figures::instructions),
                             std::pair("peak_bytes", &Figures::peakBytes)})
    if (arms.candidate.*field)
      readings += formatStr(" baseline_{0}={1} candidate_{0}={2}", name,
                            formatCount(arms.baseline.*field),
                            formatCount(arms.candidate.*field));
  return formatStr("baseline_ops={0} candidate_ops={1} baseline_rewrites={2} "
                   "candidate_rewrites={3}{4}",
                   formatCount(arms.baseline.ops),
                   formatCount(arms.candidate.ops),
                   formatCount(arms.baseline.rewrites),
                   formatCount(arms.candidate.rewrites), readings);
}

std::string bench::renderCounts(const Report &report) {
  auto kernels = llvm::to_vector(llvm::make_pointer_range(report.kernels));
  llvm::sort(kernels, [](const KernelResult *a, const KernelResult *b) {
    return a->index < b->index;
  });
  std::string text;
  int64_t uses = 0;
  const KernelResult *previous = nullptr;
  for (const KernelResult *kernel : kernels) {
    text += renderKernelOrigin(*kernel, std::exchange(previous, kernel));
    uses += kernel->count;
    text += paint(formatStr("kernel {0} count={1} {2} check={3} layer={4}",
                            kernel->name, kernel->count,
                            describeCounts(kernel->arms),
                            nameOf(kernel->check.status), firstLayer(*kernel)),
                  Tone::Plain, /*color=*/false) +
            "\n";
  }
  for (const ModelSummary &model :
       report.models.value_or(std::vector<ModelSummary>()))
    text +=
        paint(formatStr("model kernels={0} distinct={1} {2} check={3} name={4}",
                        model.schedule.kernels, model.schedule.distinct,
                        describeCounts(model.totals),
                        nameOf(model.modelCheck.status), model.name),
              Tone::Plain, /*color=*/false) +
        "\n";
  const Summary &summary = report.summary;
  std::vector<Line> problems = listProblems(report);
  if (summary.modelCheck.status > CheckStatus::Skipped)
    problems.push_back({"model", summary.modelCheck.reason.value_or("")});
  llvm::append_range(problems, summarizeProofs(report.kernels));
  return text + renderSuiteCounts(report) + renderCounterLines(report) +
         renderText(problems, /*color=*/false) +
         formatStr("total kernels={0} distinct={1} {2} check={3} model={4}\n",
                   uses, kernels.size(), describeCounts(summary.totals),
                   nameOf(summary.check), nameOf(summary.modelCheck.status));
}
