//===- Blame.h --------------------------------------------------*- C++ -*-===//
//
// Finding the step that broke a kernel, and the smallest kernel that it breaks.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_CHECK_BLAME_H
#define REWRITEBENCH_CHECK_BLAME_H

#include "RewriteBench/Check/Judge.h"

namespace mlir::bench {

/// Bisects the steps of `pipeline` on `group`, to one that takes a right kernel
/// to a wrong one. Finds nothing if the judge sees no fault at the end.
std::optional<Blame> bisect(const Judge &judge, Compiler &compiler,
                            StringRef pipeline, const Group &group,
                            std::optional<int64_t> suspect);

/// Like `bisect`, but finds nothing unless the culprit is the step that `known`
/// names. It returns early if that step does not occur. A kernel that times out
/// does not count as wrong.
std::optional<Blame> bisectAgain(const Judge &judge, Compiler &compiler,
                                 StringRef pipeline, const Group &group,
                                 const Blame &known);

/// The smallest group found, starting from a uop `group`, that `stillFails`. It
/// drops ops and shortens axes for up to `limit`.
Group shrink(Group group, function_ref<bool(const Group &)> stillFails,
             Seconds limit);

} // namespace mlir::bench

#endif // REWRITEBENCH_CHECK_BLAME_H
