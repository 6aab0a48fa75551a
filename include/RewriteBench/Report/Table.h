//===- Table.h --------------------------------------------------*- C++ -*-===//
//
// Rows of text, and their layout on a terminal.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_REPORT_TABLE_H
#define REWRITEBENCH_REPORT_TABLE_H

#include "RewriteBench/Report/TextStyle.h"
#include "mlir/Support/LLVM.h"

#include <array>
#include <string>
#include <vector>

namespace mlir::bench {

enum class Tone { Plain, Good, Bad, Doubtful, Heading };
constexpr auto enumNames(Tone) {
  return std::array{"plain", "good", "bad", "doubtful", "heading"};
}

/// `text` in the tone's colour if `color` is set. Control characters become
/// visible escapes either way, so that no name can command the terminal.
std::string paint(StringRef text, Tone tone, bool color);

/// As `paint`, on as many whole lines as the style's width calls for.
std::string paintParagraph(StringRef text, Tone tone, TextStyle style);

/// The order in which a table's columns get room on a terminal.
enum class Need {
  /// It names the row, as the first column always does, and is never left out.
  Key,
  Vital,
  High,
  Usual,
  /// No name is shortened for its sake.
  Extra,
  /// It is shown if and only if the column before it is.
  Paired
};

struct Table {
  struct Column {
    std::string title;
    /// Any other column may be narrowed.
    bool isNumeric = false;
    Need need = Need::Usual;
    /// Whether a cell that is too wide takes more lines, or else is shortened.
    bool wraps = false;
  };
  struct Cell {
    std::string text;
    Tone tone = Tone::Plain;
  };

  /// The columns that do not fit are named below the table, or in a verbose
  /// style follow in further tables.
  std::string renderText(TextStyle style) const;

  std::vector<Column> columns;
  std::vector<std::vector<Cell>> rows;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_REPORT_TABLE_H
