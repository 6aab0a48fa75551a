//===- Import.h -------------------------------------------------*- C++ -*-===//
//
// ONNX models, as uop models in the graph form.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_ONNX_IMPORT_H
#define REWRITEBENCH_ONNX_IMPORT_H

#include "RewriteBench/Support/Error.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

#include <map>

namespace mlir::bench {

constexpr int64_t newestOnnxOpset = 29;

struct OnnxOptions {
  /// The first dimension of the inputs.
  std::optional<int64_t> batch;
  /// Symbolic dimensions, by name.
  std::map<std::string, int64_t> dimensions;
  /// Files for some inputs, by name. Their shapes bind what is left unbound,
  /// and their values are read where a shape depends on them.
  std::map<std::string, std::string> inputs;
};

struct ImportedModel {
  OwningOpRef<ModuleOp> module;
  /// The names of its symbolic dimensions.
  std::vector<std::string> dimensions;
};

/// Each weight becomes a `uop.param`, whose values `OnnxWeights` reads.
Expected<ImportedModel> importOnnx(MLIRContext &context, StringRef path,
                                   const OnnxOptions &options);

/// A page of Markdown that lists the supported ops.
std::string renderOnnxOpTable();

} // namespace mlir::bench

#endif // REWRITEBENCH_ONNX_IMPORT_H
