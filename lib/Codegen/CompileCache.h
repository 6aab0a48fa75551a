//===- CompileCache.h -------------------------------------------*- C++ -*-===//
//
// Compiled kernels on disk. Several threads and processes may use one cache at
// once. One that is damaged or cannot be written only costs time.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_CODEGEN_COMPILECACHE_H
#define REWRITEBENCH_LIB_CODEGEN_COMPILECACHE_H

#include "RewriteBench/Support/Error.h"

namespace mlir::bench {

class CompileCache {
public:
  explicit CompileCache(StringRef cacheDir)
      : folder(cacheDir.str() + "/kernels") {}

  Error checkWritable() const;

  /// `hash` is that of all that the image depends on.
  std::optional<std::string> find(StringRef hash) const;
  /// May remove the entries that have been unused for longest, to keep the cap
  /// that docs/limits.md states.
  void add(StringRef hash, StringRef image) const;

private:
  std::string pathOf(StringRef hash) const;
  void prune() const;

  std::string folder;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_CODEGEN_COMPILECACHE_H
