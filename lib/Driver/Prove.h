//===- Prove.h --------------------------------------------------*- C++ -*-===//
//
// `--prove`: holding the candidate's integer rewrites against Z3.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_DRIVER_PROVE_H
#define REWRITEBENCH_LIB_DRIVER_PROVE_H

#include "CommandLine.h"
#include "RewriteBench/Execute/LoweringWorker.h"
#include "RewriteBench/Report/KernelResult.h"

namespace mlir::bench {

struct ProveOptions {
  void declare(CommandLine &line);

  /// If enabled, sets the kernel's proofs. A refuted rewrite is a mismatch.
  void apply(LoweringWorker &worker, StringRef pipeline, const Group &group,
             KernelResult &kernel) const;

  bool isEnabled = false;
  double secondsEach = 5;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_DRIVER_PROVE_H
