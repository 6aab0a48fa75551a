//===- Split.h --------------------------------------------------*- C++ -*-===//
//
// Inputs that hold several models: folders, and files of several parts.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_BENCH_SPLIT_H
#define REWRITEBENCH_LIB_BENCH_SPLIT_H

#include "RewriteBench/Support/Error.h"

namespace mlir::bench {

/// The first line that is neither empty nor a comment, counted from 1.
std::optional<int64_t> firstLineOfCode(StringRef text);

/// The files at any depth of `folder` that have one of `extensions`, sorted.
/// Hidden ones and links to folders are passed over. Fails if there is none.
Expected<std::vector<std::string>> listFolder(StringRef folder,
                                              ArrayRef<StringRef> extensions);

/// What a report calls the files and folders that it was made from.
std::string nameOfInputs(ArrayRef<std::string> paths);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_BENCH_SPLIT_H
