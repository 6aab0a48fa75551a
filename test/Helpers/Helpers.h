//===- Helpers.h ------------------------------------------------*- C++ -*-===//
//
// What the unit tests share.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_TEST_HELPERS_HELPERS_H
#define REWRITEBENCH_TEST_HELPERS_HELPERS_H

#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Results/CheckResult.h"
#include "RewriteBench/Run/Build.h"
#include "RewriteBench/Schedule/Schedule.h"
#include "RewriteBench/Trace/Pipeline.h"

#include "RewriteBench/Run/ModelRunner.h"
#include <gmock/gmock.h>
#include <random>

namespace mlir::bench {

/// The value, or else the end of the test program, with the error.
template <typename T>
T must(Expected<T> value) {
  return llvm::ExitOnError("unexpected error: ")(std::move(value));
}

/// The error's message, or "" for a success.
template <typename T>
std::string errorOf(Expected<T> value) {
  return toString(value.takeError());
}

/// Seeded choices for property tests.
class Chooser {
public:
  explicit Chooser(uint64_t seed) : engine(seed) {}
  /// From `low` to `high`, inclusive.
  int64_t between(int64_t low, int64_t high) {
    return low + int64_t(engine() % (high - low + 1));
  }
  template <typename Iterator>
  void shuffle(Iterator first, Iterator last) {
    llvm::shuffle(first, last, engine);
  }
  bool oneIn(int64_t odds) { return between(1, odds) == 1; }

private:
  std::mt19937_64 engine;
};

Lowered lowerWith(MLIRContext &context, StringRef pipeline, StringRef ir);

/// Lowers, compiles and runs a whole schedule in this process. Each output is
/// filled with `poison` first.
Expected<std::vector<HostTensor>>
runSchedule(Device &device, const Target &target, const Schedule &schedule,
            const ModelData &data, StringRef pipeline, uint8_t poison);

/// Compiles both arms of a group under `actions`, or else the default ones.
BuiltGroup buildArms(const Group &group, const Target &target,
                     const std::optional<std::string> &actions = std::nullopt);

/// Runs the binaries of group `index` on seeded inputs, and checks them. A
/// fault is an error.
Expected<CheckResult> checkArms(Device &device, const Schedule &schedule,
                                size_t index, const BuiltGroup &built);

/// The value of an index or truth value, with its ranges at `point`.
int64_t evaluateIndex(Value value, const DenseMap<Value, int64_t> &point);

/// Calls `visit` at every point of `ranges`.
void forEachPoint(ArrayRef<Value> ranges,
                  function_ref<void(const DenseMap<Value, int64_t> &)> visit);

} // namespace mlir::bench

#endif // REWRITEBENCH_TEST_HELPERS_HELPERS_H
