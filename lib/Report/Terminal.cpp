//===- Terminal.cpp -------------------------------------------------------===//
//
// Plain text, for people and for FileCheck.
//
//===----------------------------------------------------------------------===//

#include "IrDiff.h"
#include "Moves.h"
#include "Readings.h"
#include "RewriteBench/Report/Conclusion.h"
#include "RewriteBench/Report/Format.h"
#include "RewriteBench/Report/Renderers.h"
#include "RewriteBench/Report/Suite.h"
#include "RewriteBench/Report/TextWidth.h"
#include "RewriteBench/Support/Printable.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

/// --counts prints each line whole, whatever the terminal.
static const TextStyle exactStyle(/*color=*/false, /*width=*/SIZE_MAX);

static std::string renderLine(const Line &line, TextStyle style) {
  constexpr size_t indent = 10;
  std::string label =
      formatStr("{0} ", llvm::left_justify(line.label, indent - 1));
  size_t room = style.width - std::min(displayWidth(label), style.width / 2);
  std::vector<std::string> parts;
  if (style.isVerbose || !line.brief)
    for (StringRef part : llvm::split(line.text, '\n'))
      llvm::append_range(parts,
                         wrapText(part, line.isVerbatim ? SIZE_MAX : room));
  else if (!line.brief->empty())
    parts.push_back(elide(*line.brief, room));
  std::string text;
  for (const std::string &part : parts)
    text += paint(std::exchange(label, std::string(indent, ' ')), line.tone,
                  style.color) +
            part + "\n";
  return text;
}

std::string bench::renderText(ArrayRef<Line> lines, TextStyle style) {
  std::string text;
  for (const Line &line : lines)
    text += renderLine(line, style);
  return text;
}

/// What does not fit goes on below, indented so that it starts with no mark.
static std::string renderIrLine(StringRef line, Tone tone, TextStyle style) {
  constexpr size_t indent = 8;
  if (displayWidth(line) <= style.width)
    return paint(line, tone, style.color) + "\n";
  std::string text;
  for (const std::string &part : wrapText(line, style.width - indent))
    text += std::string(text.empty() ? 0 : indent, ' ') +
            paint(part, tone, style.color) + "\n";
  return text;
}

static std::string renderMoves(const Moves &moves, TextStyle style) {
  std::string text;
  if (!moves.lines.empty())
    text += "\n" +
            paintParagraph(Moves::heading.str() + ":", Tone::Heading, style) +
            renderText(moves.lines, style);
  for (const auto &[title, hunks] : moves.diffs) {
    text += "\n" + paintParagraph(title + ":", Tone::Heading, style);
    for (StringRef line : llvm::split(hunks, '\n'))
      text += renderIrLine(line, toneOfDiffLine(line), style);
  }
  if (!moves.note.empty())
    text += "\n" + paintParagraph(moves.note, Tone::Plain, style);
  return text;
}

std::string bench::renderText(const Digest &digest, TextStyle style) {
  std::string text = paintParagraph(digest.title, Tone::Heading, style) +
                     renderText(digest.setup, style);
  for (auto [caption, table] :
       {std::pair(&digest.caption, &digest.table),
        std::pair(&digest.secondCaption, &digest.secondTable)})
    if (!table->rows.empty())
      text += "\n" + paintParagraph(*caption, Tone::Plain, style) +
              table->renderText(style);
  for (ArrayRef<Line> lines :
       {ArrayRef(digest.problems), ArrayRef(digest.summary)})
    if (std::string part = renderText(lines, style); !part.empty())
      text += "\n" + part;
  return text + renderMoves(digest.moves, style);
}

std::string bench::renderConclusion(StringRef conclusion, TextStyle style) {
  auto [findings, advice, command] = splitConclusion(conclusion);
  std::string text = "\n";
  for (StringRef line : findings)
    text += paintParagraph(line, Tone::Heading, style);
  if (command.empty())
    return text + paintParagraph(advice, Tone::Plain, style);
  // A command is never broken, so that it can be pasted.
  return text + printable(formatStr("{0}: {1}", advice, command)) + "\n";
}

static std::string renderBlamedStep(const KernelResult &kernel,
                                    TextStyle style) {
  if (!kernel.blame)
    return "";
  const Blame &blame = *kernel.blame;
  DenseSet<size_t> removed, added;
  for (const Replacement &lines :
       findReplacedLines(blame.before, blame.after)) {
    removed.insert_range(llvm::seq(lines.oldBegin, lines.oldEnd));
    added.insert_range(llvm::seq(lines.newBegin, lines.newEnd));
  }
  auto list = [&](StringRef title, StringRef ir, StringRef mark,
                  const DenseSet<size_t> &changed) {
    std::string text = "\n" + paintParagraph(title, Tone::Heading, style);
    size_t number = 0;
    for (StringRef line : llvm::split(ir, '\n')) {
      bool isChanged = !line.empty() && changed.contains(number++);
      text += renderIrLine(formatStr("{0,1} {1}", isChanged ? mark : "", line),
                           isChanged ? Tone::Bad : Tone::Plain, style);
    }
    return text;
  };
  std::string name = blame.rule.value_or(blame.pass);
  return list("Before " + name + ":", blame.before, "-", removed) +
         list("After it, " + blame.effect + ":", blame.after, "+", added);
}

std::string bench::renderProblems(const KernelResult &kernel, TextStyle style) {
  return renderText(listProblems(kernel, /*withCheck=*/true), style) +
         renderBlamedStep(kernel, style);
}

static std::string renderBlamedSteps(const Report &report, TextStyle style) {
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
  std::string text;
  for (const auto &[culprit, kernel] : examples)
    text += renderBlamedStep(*kernel, style);
  return text;
}

std::string bench::renderTerminal(const Report &report, size_t top,
                                  TextStyle style) {
  if (!report.options.countsOnly) {
    Digest digest = digestReport(report, top);
    return renderText(digest, style) + renderBlamedSteps(report, style) +
           renderConclusion(digest.conclusion, style);
  }
  std::string text = renderCounts(report);
  // Tests written for --against alone expect nothing after the total.
  if (!report.options.against || report.gates.requireSameIr == true)
    text += renderMoves(findMoves(report), exactStyle);
  return text + renderBlamedSteps(report, exactStyle);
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
         renderText(problems, exactStyle) +
         formatStr("total kernels={0} distinct={1} {2} check={3} model={4}\n",
                   uses, kernels.size(), describeCounts(summary.totals),
                   nameOf(summary.check), nameOf(summary.modelCheck.status));
}
