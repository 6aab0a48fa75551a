//===- PassList.h -----------------------------------------------*- C++ -*-===//
//
// The passes of a textual pipeline, as a flat list. A registered pipeline
// counts as one pass.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_TRACE_PASSLIST_H
#define REWRITEBENCH_TRACE_PASSLIST_H

#include "RewriteBench/Support/Error.h"

namespace mlir::bench {

/// Each pass with its options, in order. "a,func.func(b{x=1})" gives "a" and
/// "b{x=1}".
std::vector<std::string> listPasses(StringRef pipeline);

/// `pipeline` without the passes at these `positions` of `listPasses`, and
/// without any nest that is then empty.
std::string withoutPasses(StringRef pipeline, ArrayRef<size_t> positions);

} // namespace mlir::bench

#endif // REWRITEBENCH_TRACE_PASSLIST_H
