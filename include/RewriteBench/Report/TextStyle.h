//===- TextStyle.h ----------------------------------------------*- C++ -*-===//
//
// How text is laid out for a terminal.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_REPORT_TEXTSTYLE_H
#define REWRITEBENCH_REPORT_TEXTSTYLE_H

#include <cstddef>

namespace mlir::bench {

struct TextStyle {
  static constexpr size_t defaultWidth = 100;

  /// This is implicit, since a renderer of release 0.1.0 takes only `color`.
  TextStyle(bool color = false, size_t width = defaultWidth,
            bool isVerbose = false)
      : color(color), width(width), isVerbose(isVerbose) {}

  bool color;
  /// In columns. Only a path or a command, which is there to be copied, may be
  /// longer.
  size_t width;
  /// Adds the tool's own times, empty counts, and the columns that do not fit.
  bool isVerbose;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_REPORT_TEXTSTYLE_H
