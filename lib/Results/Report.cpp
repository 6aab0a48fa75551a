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

// As a tree of JSON values, thousands of kernels would take gigabytes, so they
// are written one by one.
std::string bench::renderJson(const Report &report) {
  json::Object others;
  Report::fields(report, [&](StringLiteral name, const auto &member) {
    others[name] = name == "kernels" ? nullptr : encodeMember(member);
  });
  std::string text;
  llvm::raw_string_ostream os(text);
  // Strings are written a byte at a time.
  os.SetBuffered();
  json::OStream stream(os);
  stream.object([&] {
    for (const json::Object::value_type *field : json::sortedElements(others)) {
      if (field->first != "kernels") {
        stream.attribute(field->first, field->second);
        continue;
      }
      stream.attributeArray(field->first, [&] {
        for (const KernelResult &kernel : report.kernels)
          stream.value(kernel);
      });
    }
  });
  (os << '\n').flush();
  return text;
}
