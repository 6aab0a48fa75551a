//===- Panels.h -------------------------------------------------*- C++ -*-===//
//
// Copying the operands of a staged product into the order in which the CPU
// multiplies them: `a` into lines, as [row][k], and `b` into panels, as
// [k][column].
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_CODEGEN_CPU_PANELS_H
#define REWRITEBENCH_LIB_CODEGEN_CPU_PANELS_H

#include "../Point.h"
#include "RewriteBench/Codegen/Plan.h"

namespace mlir::bench {

constexpr int64_t floatsPerCacheLine = 16;

/// A stretch of K.
struct Terms {
  Value first, count;
};

/// A position in a buffer of f32.
struct Place {
  Value buffer, start;
};

class Packer {
public:
  /// A stretch of K has at most `chunk` terms, which is whole vectors.
  Packer(KernelBuilder &b, const Contraction &c, const StageAction &stage,
         int64_t lanes, int64_t chunk)
      : b(b), c(c), lanes(lanes), chunk(chunk), rows(stage.registerM),
        columns(stage.registerN), bAlongK(stage.bAlongK) {}

  /// Lines a little longer than a power of two do not fight over one cache set.
  int64_t pitch() const {
    return int64_t(llvm::alignTo(chunk, 2 * lanes)) + lanes;
  }
  /// The floats that a block needs for lines of its own.
  int64_t lineFloats() const { return std::max(rows, lanes) * pitch(); }

  /// The vector of columns from `column`. One that would overhang N moves back
  /// to end with it, and so repeats columns of the one before.
  Point atColumns(const Point &origin, Value column) const;

  void packRows(const Point &origin, Value firstRow, Terms terms, Place to);
  /// It may overwrite `lines`.
  void packPanel(const Point &origin, Value firstColumn, Terms terms, Place to,
                 Value lines);
  /// Prefetches the share `turn` of `turns` of what `loads` will read for a
  /// panel.
  void prefetchPanel(const Point &origin, ArrayRef<uop::LoadAtOp> loads,
                     Value firstColumn, Value firstTerm, Value turn,
                     int64_t turns);

private:
  void packLine(const Point &point, Value operand, Terms terms, Place to);
  void packPanelAlongK(const Point &origin, Value firstColumn, Terms terms,
                       Place to, Value lines);

  KernelBuilder &b;
  const Contraction &c;
  int64_t lanes, chunk, rows, columns;
  bool bAlongK;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_CODEGEN_CPU_PANELS_H
