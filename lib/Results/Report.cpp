#include "RewriteBench/Results/Report.h"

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
