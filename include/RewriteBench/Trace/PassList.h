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

/// The name of each pass, in order. "a,func.func(b{x=1})" gives "a" and "b".
std::vector<std::string> listPassNames(StringRef pipeline);

/// `pipeline` without the passes at these `positions` of `listPassNames`, and
/// without any nest that is then empty.
std::string withoutPasses(StringRef pipeline, ArrayRef<size_t> positions);

} // namespace mlir::bench

#endif // REWRITEBENCH_TRACE_PASSLIST_H
