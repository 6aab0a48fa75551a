//===- Flags.h --------------------------------------------------*- C++ -*-===//
//
// The flags that several commands share.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_DRIVER_FLAGS_H
#define REWRITEBENCH_LIB_DRIVER_FLAGS_H

#include "CommandLine.h"
#include "RewriteBench/Bench/Options.h"

namespace mlir::bench {

/// The sections on the model, the pipelines, their rules and the device.
void declareCommon(CommandLine &line, LoadOptions &loading,
                   CompareOptions &comparing);
/// Each of these has a section of its own.
void declareTimer(CommandLine &line, LaunchOptions &launches);
void declareGates(CommandLine &line, Gates &gates);
/// With those that only a run can hold, and not a saved report.
void declareAllGates(CommandLine &line, Gates &gates);
void declareMeasuring(CommandLine &line, LoadOptions &loading,
                      CompareOptions &comparing);

/// The timer's section, with `--time-kernels`.
void declareTimeKernels(CommandLine &line, CompareOptions &comparing);
void declareMeters(CommandLine &line, CompareOptions &comparing);
void declareProve(CommandLine &line, CompareOptions &comparing);
/// `--commit`, `--order`, `--label` and `--machine`.
void declareTags(CommandLine &line, CompareOptions &comparing);
void declareTuningCache(CommandLine &line, Setup &setup);
void declareShard(CommandLine &line, std::optional<Shard> &shard);
void declareArm(CommandLine &line, StringRef help, Arm &arm);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_DRIVER_FLAGS_H
