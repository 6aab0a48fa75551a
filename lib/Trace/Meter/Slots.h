//===- Slots.h --------------------------------------------------*- C++ -*-===//
//
// Counting the instructions of many pieces of work at once, in a child process.
// Each piece is run in a numbered slot, and each slot has a sum.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRACE_METER_SLOTS_H
#define REWRITEBENCH_LIB_TRACE_METER_SLOTS_H

#include "../Preload/Preload.h"
#include "Protocol.h"

namespace mlir::bench {

/// Runs `work` in a fork of this process, which leaves this one as it was.
/// Returns what that gave, and sets `pid` to its number.
Expected<json::Value> runInChild(function_ref<Expected<json::Value>()> work,
                                 pid_t &pid);

/// Runs `work` in a slot. Slots may nest, but not in themselves.
using SlotRunner = function_ref<void(size_t slot, function_ref<void()> work)>;

struct SlotSums {
  /// For each slot, with the slots within it. Empty if there is no counter.
  std::vector<int64_t> instructions;
  /// What the work returned.
  int64_t result = 0;

  static void fields(auto &self, auto field) {
    field("instructions", self.instructions);
    field("result", self.result);
  }
};

Expected<SlotSums> countSlots(const Preload &preload, const MeterSetup &setup,
                              function_ref<Expected<int64_t>(SlotRunner)> work);

/// Where Callgrind leaves the last dump of a process.
inline std::string dumpPath(const MeterSetup &setup, pid_t pid) {
  return formatStr("{0}/{1}", setup.dumpFolder, pid);
}

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_TRACE_METER_SLOTS_H
