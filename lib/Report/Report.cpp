#include "RewriteBench/Report/Report.h"

#include "llvm/Support/Chrono.h"
#include "llvm/Support/Threading.h"
#include "llvm/TargetParser/Host.h"

#include <unistd.h>

using namespace mlir;
using namespace mlir::bench;

ExitCode bench::combine(ExitCode a, ExitCode b) {
  return a == ExitCode::Success || b == ExitCode::Success ? std::max(a, b)
                                                          : std::min(a, b);
}

std::string bench::currentTimestamp() {
  return formatStr("{0:%Y-%m-%dT%H:%M:%S}Z",
                   llvm::sys::toUtcTime(std::time(nullptr)));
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

HostRecord HostRecord::current() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return {name.data(), llvm::sys::getHostCPUName().str(),
          llvm::sys::getProcessTriple(),
          llvm::hardware_concurrency().compute_thread_count()};
}

std::string bench::renderJson(const Report &report) {
  return formatStr("{0}\n", json::Value(report));
}
