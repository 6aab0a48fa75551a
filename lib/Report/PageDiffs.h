//===- PageDiffs.h ----------------------------------------------*- C++ -*-===//
//
// Diffs for the page's scripts. A diff is a list of ranges, each of which is
// [oldBegin, oldEnd, newBegin, newEnd]. A reference to shared ops counts as one
// line. A range that holds one has a fifth number, the place in `shared_diffs`
// of the diff between its two sides when they are written out. So the page,
// like the report, has a shared helper and its changes only once.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_REPORT_PAGEDIFFS_H
#define REWRITEBENCH_LIB_REPORT_PAGEDIFFS_H

#include "RewriteBench/Results/Report.h"
#include "RewriteBench/Support/SharedText.h"

namespace mlir::bench {

class PageDiffs {
public:
  explicit PageDiffs(const Report &report);

  json::Array encode(StringRef before, StringRef after);
  /// A diff for each step but the first. Null unless the steps have shared ops,
  /// since they are exact diffs then.
  json::Value encodeSteps(ArrayRef<Step> steps);
  /// Adds `shared_ops`, by their reference, and `shared_diffs`.
  void addSharedTo(json::Object &data);

private:
  /// Those of the report's constants that are ops.
  SharedConstants ops;
  json::Array sharedDiffs;
  /// The place in `sharedDiffs` for the two sides of a range.
  std::map<std::pair<std::string, std::string>, size_t> places;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_REPORT_PAGEDIFFS_H
