//===- Protocol.h -----------------------------------------------*- C++ -*-===//
//
// What a meter asks of its worker, after "setup".
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRACE_METER_PROTOCOL_H
#define REWRITEBENCH_LIB_TRACE_METER_PROTOCOL_H

#include "RewriteBench/Trace/Meter.h"

namespace mlir::bench {

/// For "setup_meter".
struct MeterSetup {
  /// Null if only memory is read.
  std::optional<InstructionCounter> counter;
  std::string dumpFolder;
  bool cold = false;

  static void fields(auto &self, auto field) {
    field("counter", self.counter);
    field("dump_folder", self.dumpFolder);
    field("cold", self.cold);
  }
};

/// For "read_meter", which gives a `Reading`.
struct MeterRequest {
  std::string pipeline, ir;

  static void fields(auto &self, auto field) {
    field("pipeline", self.pipeline);
    field("ir", self.ir);
  }
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_TRACE_METER_PROTOCOL_H
