//===- Table.h --------------------------------------------------*- C++ -*-===//
//
// Rows of text, and their layout on a terminal.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_REPORT_TABLE_H
#define REWRITEBENCH_REPORT_TABLE_H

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

struct Table {
  struct Column {
    std::string title;
    bool isNumeric = false;
  };
  struct Cell {
    std::string text;
    Tone tone = Tone::Plain;
  };

  std::string renderText(bool color) const;

  std::vector<Column> columns;
  std::vector<std::vector<Cell>> rows;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_REPORT_TABLE_H
