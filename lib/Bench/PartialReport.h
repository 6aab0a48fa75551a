//===- PartialReport.h ------------------------------------------*- C++ -*-===//
//
// The report of a run that was cut short.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_BENCH_PARTIALREPORT_H
#define REWRITEBENCH_LIB_BENCH_PARTIALREPORT_H

#include "RewriteBench/Results/Report.h"
#include "RewriteBench/Support/Interruption.h"

namespace mlir::bench {

/// The reason of every check until it is made. It stays if none was asked for.
inline constexpr const char *unmadeCheckReason = "--no-verify";

/// If the run is cut short, records why in `report` and in each check that was
/// not reached, and returns true. The report must then be analysed.
bool markIfCutShort(Report &report);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_BENCH_PARTIALREPORT_H
