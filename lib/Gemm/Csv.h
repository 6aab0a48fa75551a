//===- Csv.h ----------------------------------------------------*- C++ -*-===//
//
// The cells of a CSV file of numbers.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_GEMM_CSV_H
#define REWRITEBENCH_LIB_GEMM_CSV_H

#include "RewriteBench/Support/Error.h"
#include <vector>

namespace mlir::bench {

using CsvCells = std::vector<std::string>;

/// The rows of `text`, empty ones too, with their cells trimmed. The separator
/// is that of a `sep=` line, or else whichever of comma, semicolon and tab
/// separates the most numbers.
Expected<std::vector<CsvCells>> parseCsv(StringRef text);

/// The value of a cell as spreadsheets format it: 64, 64.00, 64,00 or 6.4E+01.
std::optional<double> parseCsvNumber(StringRef cell);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_GEMM_CSV_H
