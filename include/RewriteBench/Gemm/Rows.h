//===- Rows.h ---------------------------------------------------*- C++ -*-===//
//
// The rows of a layer-wise GEMM table, from a CSV file.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_GEMM_ROWS_H
#define REWRITEBENCH_GEMM_ROWS_H

#include "RewriteBench/Runtime/Device.h"

namespace mlir::bench {

/// A layer's weight gradient as one GEMM over the batch, and as one per sample.
struct GemmRow {
  GemmShape perBatch, perSample;
  /// The layer, or the row of the file.
  std::string origin;
};

/// Each row is `m,k,n,<unused>,b,m,k,n`, unless a header says otherwise.
/// docs/run-time.md lists what else the file may hold.
Expected<std::vector<GemmRow>> parseGemmRows(StringRef contents);

/// Fails if a GEMM of `row` is too large for `device`.
Error checkRowFits(const GemmRow &row, const DeviceInfo &device);

} // namespace mlir::bench

#endif // REWRITEBENCH_GEMM_ROWS_H
