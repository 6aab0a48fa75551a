//===- Protocol.h -----------------------------------------------*- C++ -*-===//
//
// What a checking worker tells the main process.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_CHECK_PROTOCOL_H
#define REWRITEBENCH_LIB_CHECK_PROTOCOL_H

#include "RewriteBench/Check/Check.h"

namespace mlir::bench {

constexpr StringLiteral checkVerb = "check";

struct CheckEvent {
  uint64_t group = 0;
  /// Set while this arm's kernel runs, so that a fault is attributed to it.
  std::optional<Arm> running;
  std::optional<KernelCheck> finished;
  double progress = 0;

  static void fields(auto &self, auto field) {
    field("group", self.group);
    field("running", self.running);
    field("finished", self.finished);
    field("progress", self.progress);
  }
};

struct CheckReply {
  CheckResult model;
  CheckTimes times;

  static void fields(auto &self, auto field) {
    field("model", self.model);
    field("times", self.times);
  }
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_CHECK_PROTOCOL_H
