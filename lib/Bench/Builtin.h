//===- Builtin.h ------------------------------------------------*- C++ -*-===//
//
// Building a built-in model to fit the user's options and files.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_BENCH_BUILTIN_H
#define REWRITEBENCH_LIB_BENCH_BUILTIN_H

#include "LoadedModel.h"
#include "RewriteBench/Frontend/Models.h"

namespace mlir::bench {

/// Sets the module of `model`. A batch or a dimension that has no option comes
/// from the input files, and failing that is the default.
Error fillFromBuiltin(const BuiltinModel &builtin, const LoadOptions &options,
                      LoadedModel &model);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_BENCH_BUILTIN_H
