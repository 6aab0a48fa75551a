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

/// If the run is cut short, records why in `report` and in each check that was
/// not reached, and returns true. The report must then be analysed.
bool markIfCutShort(Report &report);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_BENCH_PARTIALREPORT_H
