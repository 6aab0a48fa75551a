//===- Compilers.h ----------------------------------------------*- C++ -*-===//
//
// From a setup to the compiler of each arm.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_BENCH_COMPILERS_H
#define REWRITEBENCH_LIB_BENCH_COMPILERS_H

#include "RewriteBench/Bench/Options.h"
#include "RewriteBench/Dialect/SharedConstants.h"
#include "RewriteBench/Trace/LoweringWorker.h"
#include "RewriteBench/Trace/OptProgram.h"

namespace mlir::bench {

/// Fails if `setup` names a program for only one arm, or an arm's plugin that
/// is not there.
Error checkCompilers(const Setup &setup);

/// Whether `*-opt` programs run the pipelines.
bool usesOpt(const Setup &setup);
/// Whether each arm has a program or plugins of its own.
bool comparesCompilers(const Setup &setup);
/// Whether the arms differ only in their compilers, and both run the
/// candidate's pipeline.
bool sharesPipeline(const Setup &setup, const ArmOptions &arms);

/// A worker that has the plugins of `arm`, unless those are for a program.
LoweringWorker createWorker(const Setup &setup, StringRef program,
                            bool cold = false,
                            const SharedConstants &constants = {},
                            Arm arm = Arm::Candidate);

/// What that worker is sent first.
LoweringSetup loweringSetupOf(const Setup &setup, StringRef program, bool cold,
                              const SharedConstants &constants, Arm arm);

/// The program of `arm`, with its arguments and plugins. Nothing is run.
Words optCommandOf(const Setup &setup, Arm arm);
OptProgram createOptProgram(const Setup &setup, Arm arm);

/// The programs of both arms, once they have been seen to start.
Expected<PerArm<std::shared_ptr<Compiler>>>
createOptCompilers(const Setup &setup, const SharedConstants &constants);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_BENCH_COMPILERS_H
