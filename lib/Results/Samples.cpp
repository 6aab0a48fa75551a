#include "RewriteBench/Results/Samples.h"

using namespace mlir;
using namespace mlir::bench;

void Samples::append(const Samples &more) {
  llvm::append_range(baseline, more.baseline);
  llvm::append_range(candidate, more.candidate);
}

bool Samples::isWellFormed() const {
  auto arePositive = [](ArrayRef<double> times) {
    return !times.empty() && llvm::all_of(times, [](double time) {
      return time >= 1 && time < 1e18;
    });
  };
  return llvm::equal(
      baseline, candidate, [&](ArrayRef<double> a, ArrayRef<double> b) {
        return a.size() == b.size() && arePositive(a) && arePositive(b);
      });
}

json::Value bench::toJSON(const Interval &interval) {
  return json::Array{interval.low, interval.high};
}

bool bench::fromJSON(const json::Value &value, Interval &interval,
                     json::Path path) {
  std::vector<double> ends;
  if (!json::fromJSON(value, ends, path))
    return false;
  if (ends.size() != 2) {
    path.report("expected two numbers");
    return false;
  }
  interval = {ends[0], ends[1]};
  return true;
}
