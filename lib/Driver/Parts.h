//===- Parts.h --------------------------------------------------*- C++ -*-===//
//
// One report on all the parts of `--split-input-file`.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_DRIVER_PARTS_H
#define REWRITEBENCH_LIB_DRIVER_PARTS_H

#include "Console.h"

namespace mlir::bench {

/// Has `measure` report on the parts of the files `names`, as on several
/// models. A part that cannot be read is left out, and makes the report fail.
Expected<Report>
measureParts(ArrayRef<std::string> names, const LoadOptions &loading,
             Console &console,
             function_ref<Expected<Report>(const Workload &)> measure);

/// The sum of parts that are measured and printed one by one. Without it, the
/// last part's conclusion would pass for that of them all.
class PartsTotal {
public:
  void add(Report part);
  void addBadPart() { ++badParts; }
  /// Nothing, unless there were several parts and one was measured.
  std::string renderConclusion(TextStyle style);

private:
  std::optional<Report> sum;
  int64_t goodParts = 0, badParts = 0;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_DRIVER_PARTS_H
