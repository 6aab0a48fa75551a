#include "Parts.h"

#include "RewriteBench/Bench/Commands.h"
#include "RewriteBench/Report/Analysis.h"
#include "RewriteBench/Report/Format.h"
#include "RewriteBench/Report/Suite.h"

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

void PartsTotal::add(Report part) {
  if (goodParts++ == 0) {
    sum = std::move(part);
    return;
  }
  Summary &summary = sum->summary;
  summary.schedule.distinct += part.summary.schedule.distinct;
  summary.modelCheck.status =
      std::max(summary.modelCheck.status, part.summary.modelCheck.status);
  joinReports(*sum, std::move(part));
}

std::string PartsTotal::renderConclusion(TextStyle style) {
  if (!sum || goodParts + badParts == 1)
    return "";
  if (badParts > 0)
    sum->summary.error = plural(badParts, "part") + " could not be measured";
  analyze(*sum);
  return formatStr("// -----\nAll {0} parts:{1}", goodParts + badParts,
                   bench::renderConclusion(*sum->summary.conclusion, style));
}
