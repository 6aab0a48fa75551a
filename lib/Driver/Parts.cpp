#include "Parts.h"

#include "RewriteBench/Bench/Commands.h"
#include "RewriteBench/Report/Analysis.h"
#include "RewriteBench/Report/Format.h"

using namespace mlir;
using namespace mlir::bench;

Expected<Report>
bench::measureParts(ArrayRef<std::string> names, const LoadOptions &loading,
                    Console &console,
                    function_ref<Expected<Report>(const Workload &)> measure) {
  int64_t badParts = 0;
  auto onBadPart = [&](Error error) {
    console.fail(std::move(error));
    ++badParts;
  };
  RB_TRY_ASSIGN(Workload workload,
                loadParts(names, loading, onBadPart, console));
  RB_TRY_ASSIGN(Report report, measure(workload));
  if (badParts > 0 && !report.summary.error) {
    report.summary.error = plural(badParts, "part") + " could not be read";
    analyze(report);
  }
  return report;
}
