//===- Meter.h --------------------------------------------------*- C++ -*-===//
//
// Counting the instructions and the memory of one run of a pipeline. A meter
// has processes of its own, so that those which are timed stay as they are.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_TRACE_METER_H
#define REWRITEBENCH_TRACE_METER_H

#include "RewriteBench/Dialect/SharedConstants.h"
#include "RewriteBench/Support/Process.h"
#include "RewriteBench/Trace/LoweringWorker.h"

namespace mlir::bench {

enum class InstructionCounter { Hardware, Callgrind };
constexpr auto enumNames(InstructionCounter) {
  return std::array{"hardware", "callgrind"};
}

/// `wanted`, or else the hardware's if the kernel offers it. Fails if this
/// machine lacks what the counter needs.
Expected<InstructionCounter>
chooseInstructionCounter(std::optional<InstructionCounter> wanted);

/// Of one run, with no verifier. What a meter cannot tell is null.
struct Reading {
  std::optional<int64_t> instructions, peakBytes;
  /// With instructions, and no times.
  std::optional<Ledger> ledger;

  static void fields(auto &self, auto field) {
    field("instructions", self.instructions);
    field("peak_bytes", self.peakBytes);
    field("ledger", self.ledger);
  }
};

class Meter {
public:
  virtual ~Meter() = default;

  /// Says that `groups` will be read, for a meter that reads them together.
  virtual void expect(StringRef /*pipeline*/,
                      ArrayRef<const Group *> /*groups*/) {}
  /// The pipeline must be known to finish within the timeout.
  virtual Expected<Reading> read(StringRef pipeline, const Group &group) = 0;
};

/// For a build of rewrite-bench. It reads memory, and with a counter also
/// instructions. Fails if the build cannot.
Expected<std::unique_ptr<Meter>>
createWorkerMeter(std::string program, LoweringSetup setup, Seconds timeout,
                  std::optional<InstructionCounter> counter);

/// For an `*-opt` program with its arguments. It reads only instructions.
Expected<std::unique_ptr<Meter>> createOptMeter(Words command,
                                                SharedConstants constants,
                                                Seconds timeout,
                                                InstructionCounter counter);

/// The worker's side.
void serveMeter(WorkerServer &server,
                std::shared_ptr<const DialectRegistry> dialects);

} // namespace mlir::bench

#endif // REWRITEBENCH_TRACE_METER_H
