//===- Inputs.h -------------------------------------------------*- C++ -*-===//
//
// Giving a model's inputs static shapes.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_ONNX_INPUTS_H
#define REWRITEBENCH_LIB_ONNX_INPUTS_H

#include "Graph.h"
#include "RewriteBench/Onnx/Import.h"

namespace mlir::bench {

struct BoundInputs {
  std::vector<std::pair<std::string, TensorSpec>> specs;
  /// The names of the symbolic dimensions.
  std::vector<std::string> dimensions;
  /// The static batch size that the options replaced, if they did.
  std::optional<int64_t> replacedBatch;
};

/// An input that has an initializer is a weight, unless it is given a file.
Expected<BoundInputs> bindInputs(const OnnxGraph &graph,
                                 const OnnxOptions &options);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_ONNX_INPUTS_H
