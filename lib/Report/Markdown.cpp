//===- Markdown.cpp -------------------------------------------------------===//
//
// GitHub's Markdown, for a pull request or a job summary.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Report/Conclusion.h"
#include "RewriteBench/Report/Digest.h"
#include "RewriteBench/Report/Format.h"
#include "RewriteBench/Report/Renderers.h"
#include "RewriteBench/Report/TextWidth.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

/// Text in which nothing is markup, a link, a mention or an emoji. Escapes do
/// not stop GitHub's mentions and links, so such text becomes a code span.
static std::string escape(StringRef raw, bool inTable = false) {
  std::string text = paint(raw, Tone::Plain, /*color=*/false), result;
  StringRef view = text;
  if (view.find_first_of("@#") != StringRef::npos || view.contains("://") ||
      view.contains_insensitive("www.") ||
      view.count(':') > view.count(": ") + 1) {
    for (char c : text)
      result += c == '|' && inTable ? "\\|" : std::string(1, c);
    std::string fence(view.count('`') + 1, '`');
    return fence + " " + result + " " + fence;
  }
  for (char c : text) {
    if (StringRef("\\`*_[]<>|~&$!").contains(c))
      result += '\\';
    result += c;
  }
  return result;
}

/// No line of `text` can close it.
static std::string fenceCode(StringRef language, StringRef text) {
  std::string fence = "```";
  while (text.contains(fence))
    fence += '`';
  return formatStr("\n{0}{1}\n{2}\n{0}\n", fence, language, text);
}

namespace {
/// A part of the report, which can lose items if the whole is too long.
struct MarkdownSection {
  struct Item {
    /// "skipped" or "row", for the note on what is left out.
    std::string kind, text;
    bool isUrgent = false;
  };

  size_t size() const;
  /// The urgent items get room first. Any note comes on top of `budget`.
  std::string render(size_t budget) const;

  /// It is left out too, if there is no item.
  std::string head;
  std::vector<Item> items;
};
} // namespace

size_t MarkdownSection::size() const {
  size_t bytes = head.size();
  for (const Item &item : items)
    bytes += item.text.size();
  return bytes;
}

std::string MarkdownSection::render(size_t budget) const {
  std::vector<bool> isKept(items.size());
  size_t used = head.size();
  for (bool isUrgent : {true, false}) {
    for (auto [index, item] : llvm::enumerate(items)) {
      if (item.isUrgent != isUrgent || used + item.text.size() > budget)
        continue;
      isKept[index] = true;
      used += item.text.size();
    }
  }
  std::string text;
  Tally leftOut;
  for (auto [index, item] : llvm::enumerate(items)) {
    if (isKept[index])
      text += item.text;
    else
      ++leftOut[item.kind];
  }
  if (!text.empty())
    text.insert(0, head);
  if (!leftOut.empty())
    text += formatStr("\n*Left out here, to fit in a comment: {0}. The JSON "
                      "and the HTML page have everything.*\n",
                      escape(elide(formatTally(leftOut), 100)));
  return text;
}

/// One long message or name must not crowd out all the others.
static std::string escapeShortened(StringRef text, bool inTable = false) {
  return escape(elide(text, inTable ? 200 : 1000), inTable);
}

static MarkdownSection listLines(StringRef heading, ArrayRef<Line> lines) {
  MarkdownSection section{heading.empty() ? "\n"
                                          : "\n#### " + heading.str() + "\n\n"};
  for (const Line &line : lines) {
    if (line.brief == "")
      continue;
    std::string label = line.label.empty() ? "note" : line.label;
    section.items.push_back(
        {"'" + label + "'",
         formatStr("- **{0}:** {1}\n", escapeShortened(label),
                   escapeShortened(line.brief.value_or(line.text))),
         line.tone == Tone::Bad || line.isVerbatim});
  }
  return section;
}

static MarkdownSection listRows(StringRef caption, const Table &table) {
  std::string header = "|", rule = "|";
  for (const Table::Column &column : table.columns) {
    header += " " + column.title + " |";
    rule += column.isNumeric ? " ---: |" : " --- |";
  }
  MarkdownSection section{
      formatStr("\n{0}\n\n{1}\n{2}\n", caption, header, rule)};
  for (const std::vector<Table::Cell> &row : table.rows) {
    std::string text = "|";
    for (const Table::Cell &cell : row)
      text += formatStr(cell.tone == Tone::Bad ? " **{0}** |" : " {0} |",
                        escapeShortened(cell.text, /*inTable=*/true));
    section.items.push_back({"of the rows", text + "\n"});
  }
  return section;
}

static MarkdownSection listDiffs(const Moves &moves) {
  MarkdownSection section;
  for (const auto &[title, hunks] : moves.diffs)
    section.items.push_back(
        {"of the diffs",
         "\n" + escapeShortened(title) + ":\n" + fenceCode("diff", hunks)});
  if (!moves.note.empty())
    section.items.push_back({"note", "\n" + moves.note + "\n"});
  return section;
}

static std::string leadWithConclusion(StringRef conclusion) {
  auto [findings, advice, command] = splitConclusion(conclusion);
  std::string text;
  for (StringRef line : findings)
    text += formatStr("**{0}**\n", escape(line));
  text += "\n" + escape(advice);
  return text + (command.empty() ? "\n" : ":\n" + fenceCode("sh", command));
}

std::string bench::renderMarkdown(const Digest &digest) {
  constexpr size_t noteBytes = 600;
  std::string text = leadWithConclusion(digest.conclusion) + "\n### " +
                     escapeShortened(digest.title) + "\n";
  std::vector<MarkdownSection> sections{
      listLines("", digest.setup),
      listLines(Moves::heading, digest.moves.lines),
      listLines("Problems", digest.problems),
      listRows(digest.caption, digest.table),
      listRows(digest.secondCaption, digest.secondTable),
      listLines("", digest.summary),
      listDiffs(digest.moves)};
  // Short sections stay whole, and the long ones share what is left equally.
  size_t room =
      maxMarkdownBytes -
      std::min(maxMarkdownBytes, text.size() + noteBytes * sections.size());
  auto sizes =
      llvm::map_to_vector(sections, std::mem_fn(&MarkdownSection::size));
  llvm::sort(sizes);
  size_t budget = 0;
  for (auto [index, size] : llvm::enumerate(sizes)) {
    budget = std::min(size, room / (sizes.size() - index));
    room -= budget;
  }
  for (const MarkdownSection &section : sections)
    text += section.render(budget);
  return text;
}

std::string bench::renderMarkdown(const Report &report, size_t top) {
  return renderMarkdown(digestReport(report, top));
}
