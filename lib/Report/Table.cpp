#include "RewriteBench/Report/Table.h"

#include "RewriteBench/Report/TextWidth.h"
#include "RewriteBench/Support/Printable.h"
#include "llvm/ADT/StringExtras.h"

#include <map>

using namespace mlir;
using namespace mlir::bench;

std::string bench::paint(StringRef text, Tone tone, bool color) {
  std::string safe = printable(text);
  if (!color || tone == Tone::Plain)
    return safe;
  constexpr std::array codes{0, 32, 31, 33, 1};
  return formatStr("\x1b[{0}m{1}\x1b[0m", codes[size_t(tone)], safe);
}

std::string bench::paintParagraph(StringRef text, Tone tone, TextStyle style) {
  std::string result;
  for (const std::string &line : wrapText(text, style.width))
    result += paint(line, tone, style.color) + "\n";
  return result;
}

namespace {
/// Shares a terminal's width among a table's columns.
class ColumnFitter {
public:
  /// By the index of each column that is shown.
  using Widths = std::map<size_t, size_t>;
  static constexpr size_t gap = 2;

  ColumnFitter(const Table &table, size_t room);

  /// The keys, and as many of the columns that are `waiting` as fit. It takes
  /// at least one of those.
  Widths takeNext();

  /// `column`, and those that are paired with it.
  SmallVector<size_t> groupOf(size_t column) const;

  /// The first of each group, the most needed first.
  std::vector<size_t> waiting;

private:
  Need needOf(size_t column) const {
    return column == 0 ? Need::Key : table.columns[column].need;
  }
  size_t leastWidth(size_t column) const;
  static size_t sumWidths(const Widths &widths);
  void widen(Widths &widths) const;

  const Table &table;
  size_t room;
  std::vector<size_t> keys, fullWidths;
};
} // namespace

ColumnFitter::ColumnFitter(const Table &table, size_t room)
    : table(table), room(room) {
  for (auto [index, column] : llvm::enumerate(table.columns)) {
    size_t width = displayWidth(column.title);
    for (const std::vector<Table::Cell> &row : table.rows)
      width = std::max(width, displayWidth(row[index].text));
    fullWidths.push_back(width);
    if (needOf(index) != Need::Paired)
      (needOf(index) == Need::Key ? keys : waiting).push_back(index);
  }
  llvm::sort(waiting, [&](size_t a, size_t b) {
    return std::pair(needOf(a), a) < std::pair(needOf(b), b);
  });
}

SmallVector<size_t> ColumnFitter::groupOf(size_t column) const {
  SmallVector<size_t> group{column};
  for (size_t next = column + 1;
       next < table.columns.size() && needOf(next) == Need::Paired; ++next)
    group.push_back(next);
  return group;
}

size_t ColumnFitter::leastWidth(size_t column) const {
  constexpr size_t readableWidth = 14;
  if (table.columns[column].isNumeric)
    return fullWidths[column];
  // Names may have two fifths of the room before other columns get any.
  return std::min(fullWidths[column], needOf(column) == Need::Key
                                          ? room / 5 * 2 / keys.size()
                                          : readableWidth);
}

size_t ColumnFitter::sumWidths(const Widths &widths) {
  return llvm::sum_of(llvm::make_second_range(widths)) +
         gap * (widths.size() - 1);
}

/// Gives the room that is left to the narrowed columns, and first to the keys.
void ColumnFitter::widen(Widths &widths) const {
  for (bool takesOnlyKeys : {true, false}) {
    for (size_t before = 0; before != sumWidths(widths);) {
      before = sumWidths(widths);
      for (auto &[column, width] : widths)
        if (width < fullWidths[column] && sumWidths(widths) < room &&
            (!takesOnlyKeys || needOf(column) == Need::Key))
          ++width;
    }
  }
}

ColumnFitter::Widths ColumnFitter::takeNext() {
  Widths widths;
  for (size_t column : keys)
    widths[column] = leastWidth(column);
  for (size_t column : std::exchange(waiting, {})) {
    if (needOf(column) == Need::Extra && widths.size() > keys.size())
      widen(widths);
    Widths wider = widths;
    for (size_t member : groupOf(column))
      wider[member] = leastWidth(member);
    if (widths.size() == keys.size() || sumWidths(wider) <= room)
      widths = std::move(wider);
    else
      waiting.push_back(column);
  }
  widen(widths);
  return widths;
}

static std::string layOutRow(const Table &table, ArrayRef<Table::Cell> cells,
                             const ColumnFitter::Widths &widths, bool color) {
  std::vector<std::string> lines(1);
  size_t indent = 0;
  for (auto [index, width] : widths) {
    const Table::Column &column = table.columns[index];
    std::vector<std::string> parts =
        column.wraps ? wrapText(cells[index].text, width)
                     : std::vector{elide(cells[index].text, width)};
    size_t height = std::max(lines.size(), parts.size());
    lines.resize(height, std::string(indent, ' '));
    parts.resize(height);
    for (auto [line, part] : llvm::zip_equal(lines, parts)) {
      std::string padding(width - std::min(width, displayWidth(part)), ' '),
          painted = paint(part, cells[index].tone, color);
      line += column.isNumeric ? padding + painted : painted + padding;
      line.append(ColumnFitter::gap, ' ');
    }
    indent += width + ColumnFitter::gap;
  }
  std::string text;
  for (StringRef line : lines)
    text += line.rtrim(' ').str() + "\n";
  return text;
}

std::string Table::renderText(TextStyle style) const {
  SmallVector<Cell> titles;
  titles.reserve(columns.size());
  for (const Column &column : columns)
    titles.push_back({column.title, Tone::Heading});
  ColumnFitter fitter(*this, style.width);
  std::vector<std::string> tables;
  do {
    ColumnFitter::Widths widths = fitter.takeNext();
    tables.push_back(layOutRow(*this, titles, widths, style.color));
    for (const std::vector<Cell> &row : rows)
      tables.back() += layOutRow(*this, row, widths, style.color);
  } while (style.isVerbose && !fitter.waiting.empty());
  std::string text = llvm::join(tables, "\n");
  if (fitter.waiting.empty())
    return text;
  llvm::sort(fitter.waiting);
  SmallVector<StringRef> missing;
  for (size_t column : fitter.waiting)
    for (size_t member : fitter.groupOf(column))
      missing.push_back(columns[member].title);
  return text + paintParagraph("--verbose adds: " + llvm::join(missing, ", "),
                               Tone::Plain, style);
}
