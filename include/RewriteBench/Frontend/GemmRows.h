//===- GemmRows.h -----------------------------------------------*- C++ -*-===//
//
// The rows of a layer-wise GEMM table, from a CSV file.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_FRONTEND_GEMMROWS_H
#define REWRITEBENCH_FRONTEND_GEMMROWS_H

#include "RewriteBench/Runtime/Device.h"

namespace mlir::bench {

/// A layer's weight gradient as one GEMM over the batch, and as one per sample.
struct GemmRow {
  GemmShape perBatch, perSample;
  /// The layer, or the row of the file.
  std::string origin;
};

/// Each row is `m,k,n,<unused>,b,m,k,n`. Reads CSV as spreadsheets save it: in
/// UTF-8 or UTF-16, with commas, semicolons or tabs, and with a title or
/// header.
Expected<std::vector<GemmRow>> parseGemmRows(StringRef contents);

} // namespace mlir::bench

#endif // REWRITEBENCH_FRONTEND_GEMMROWS_H
