//===- Ablation.h -----------------------------------------------*- C++ -*-===//
//
// The table of what each part of the candidate adds to the rest.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_REPORT_ABLATION_H
#define REWRITEBENCH_LIB_REPORT_ABLATION_H

#include "RewriteBench/Report/TextStyle.h"
#include "RewriteBench/Results/Report.h"

namespace mlir::bench {

std::string renderAblation(ArrayRef<Ablation> trials, TextStyle style);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_REPORT_ABLATION_H
