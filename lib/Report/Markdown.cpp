//===- Markdown.cpp -------------------------------------------------------===//
//
// GitHub's Markdown, for a pull request or a job summary.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Report/Digest.h"
#include "RewriteBench/Report/Renderers.h"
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

static std::string renderList(ArrayRef<Line> lines) {
  std::string text;
  for (const Line &line : lines)
    text +=
        formatStr("- **{0}:** {1}\n", line.label.empty() ? "note" : line.label,
                  escape(line.text));
  return text.empty() ? "" : "\n" + text;
}

static std::string renderTable(const Table &table) {
  std::string header = "|", rule = "|", body;
  for (const Table::Column &column : table.columns) {
    header += " " + column.title + " |";
    rule += column.isNumeric ? " ---: |" : " --- |";
  }
  for (const std::vector<Table::Cell> &row : table.rows) {
    body += '|';
    for (const Table::Cell &cell : row)
      body += formatStr(cell.tone == Tone::Bad ? " **{0}** |" : " {0} |",
                        escape(cell.text, /*inTable=*/true));
    body += '\n';
  }
  return header + "\n" + rule + "\n" + body;
}

static std::string renderDiffs(const Moves &moves) {
  std::string text;
  for (const auto &[title, hunks] : moves.diffs) {
    // No line of the IR may close the block.
    std::string fence = "```";
    while (StringRef(hunks).contains(fence))
      fence += '`';
    text +=
        formatStr("\n{0}:\n\n{1}diff\n{2}\n{1}\n", escape(title), fence, hunks);
  }
  return moves.note.empty() ? text : text + "\n" + moves.note + "\n";
}

std::string bench::renderMarkdown(const Digest &digest) {
  std::string text =
      "### " + escape(digest.title) + "\n" + renderList(digest.setup);
  if (!digest.moves.lines.empty())
    text += "\n#### " + Moves::heading.str() + "\n" +
            renderList(digest.moves.lines);
  if (!digest.problems.empty())
    text += "\n#### Problems\n" + renderList(digest.problems);
  if (!digest.table.rows.empty())
    text += "\n" + digest.caption + "\n\n" + renderTable(digest.table);
  if (!digest.secondTable.rows.empty())
    text +=
        "\n" + digest.secondCaption + "\n\n" + renderTable(digest.secondTable);
  return text + renderList(digest.summary) + renderDiffs(digest.moves);
}

std::string bench::renderMarkdown(const Report &report, size_t top) {
  return renderMarkdown(digestReport(report, top));
}
