//===- Emit.h ---------------------------------------------------*- C++ -*-===//
//
// `--emit`: printing one stage of the flow, and measuring nothing.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_DRIVER_EMIT_H
#define REWRITEBENCH_LIB_DRIVER_EMIT_H

#include "Workload.h"

namespace mlir::bench {

struct EmitOptions {
  void declare(CommandLine &line);

  std::optional<std::string> stage;
  /// Whose code to print, and for which GPU.
  Arm arm = Arm::Candidate;
  int capability = 80;
};

Expected<ExitCode> emitStage(const Workload &workload, const EmitOptions &emit,
                             const SessionOptions &options);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_DRIVER_EMIT_H
