//===- Protocol.h -----------------------------------------------*- C++ -*-===//
//
// What `WorkerTrials` asks of its workers.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TUNE_PROTOCOL_H
#define REWRITEBENCH_LIB_TUNE_PROTOCOL_H

#include "RewriteBench/Tune/WorkerTrials.h"

namespace mlir::bench {

struct CompileRequest {
  TrialSubject subject;
  std::string actions;
  Target target;
  CompileOptions options;

  static void fields(auto &self, auto field) {
    field("subject", self.subject);
    field("actions", self.actions);
    field("target", self.target);
    field("cache_dir", self.options.cacheDir);
    field("cuda_root", self.options.cudaRoot);
  }
};

struct CompileReply {
  std::string hash;
  int64_t ops = 0;

  static void fields(auto &self, auto field) {
    field("hash", self.hash);
    field("ops", self.ops);
  }
};

struct TrialRequest {
  std::vector<std::string> candidates;
  int64_t maxBlocks = 0;
  TimerOptions timer;
  Tolerance tolerance;

  static void fields(auto &self, auto field) {
    field("candidates", self.candidates);
    field("max_blocks", self.maxBlocks);
    field("timer", self.timer);
    Tolerance::fields(self.tolerance, field);
  }
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_TUNE_PROTOCOL_H
