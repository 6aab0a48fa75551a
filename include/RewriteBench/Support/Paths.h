//===- Paths.h --------------------------------------------------*- C++ -*-===//
//
// Which file a path leads to.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_SUPPORT_PATHS_H
#define REWRITEBENCH_SUPPORT_PATHS_H

#include "RewriteBench/Support/Error.h"

namespace mlir::bench {

/// The absolute path that a write to `path` would reach. Symbolic links are
/// followed, even to a file that does not exist yet, but descriptors are not.
std::string resolvePath(StringRef path);

/// The descriptor of this process that an output path stands for: 1 for "-" and
/// /dev/stdout, 5 for /dev/fd/5, and so on.
std::optional<int> descriptorOf(StringRef path);

} // namespace mlir::bench

#endif // REWRITEBENCH_SUPPORT_PATHS_H
