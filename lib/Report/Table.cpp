#include "RewriteBench/Report/Table.h"

#include "RewriteBench/Support/Printable.h"
#include "llvm/Support/Unicode.h"

using namespace mlir;
using namespace mlir::bench;

std::string bench::paint(StringRef text, Tone tone, bool color) {
  std::string safe = printable(text);
  if (!color || tone == Tone::Plain)
    return safe;
  constexpr std::array codes{0, 32, 31, 33, 1};
  return formatStr("\x1b[{0}m{1}\x1b[0m", codes[size_t(tone)], safe);
}

static size_t displayWidth(StringRef text) {
  std::string safe = paint(text, Tone::Plain, /*color=*/false);
  int width = llvm::sys::unicode::columnWidthUTF8(safe);
  return width < 0 ? safe.size() : width;
}

std::string Table::renderText(bool color) const {
  std::vector<std::vector<Cell>> lines(1);
  for (const Column &column : columns)
    lines.front().push_back({column.title, Tone::Heading});
  llvm::append_range(lines, rows);
  std::vector<size_t> widths(columns.size());
  for (const std::vector<Cell> &line : lines)
    for (auto [width, cell] : llvm::zip_equal(widths, line))
      width = std::max(width, displayWidth(cell.text));

  std::string text;
  for (const std::vector<Cell> &line : lines) {
    std::string row;
    for (auto [column, width, cell] : llvm::zip_equal(columns, widths, line)) {
      std::string padding(width - displayWidth(cell.text), ' '),
          painted = paint(cell.text, cell.tone, color);
      row += column.isNumeric ? padding + painted : painted + padding;
      row += "  ";
    }
    text += StringRef(row).rtrim(' ');
    text += '\n';
  }
  return text;
}
