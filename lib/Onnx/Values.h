//===- Values.h -------------------------------------------------*- C++ -*-===//
//
// The values of a model under import, and what is known of them so far.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_ONNX_VALUES_H
#define REWRITEBENCH_LIB_ONNX_VALUES_H

#include "Graph.h"
#include "RewriteBench/Frontend/Layers.h"
#include "RewriteBench/Onnx/Import.h"

namespace mlir::bench {

class Values {
public:
  Values(Network &net, const OnnxGraph &graph, StringRef path,
         const OnnxOptions &options)
      : net(net), graph(graph), reader(path), options(options) {}

  void addInput(StringRef name, const TensorSpec &spec);
  void define(StringRef name, const Tensor &tensor) {
    defined.insert_or_assign(name, tensor);
  }
  bool isStoredInFile(StringRef name) const {
    return graph.tensors.contains(name);
  }
  /// What the stored tensor `name` stands for, if it has been made bytes.
  std::optional<Packing> packingOf(StringRef name) const {
    auto found = graph.packings.find(name);
    return found == graph.packings.end() ? std::nullopt
                                         : std::optional(found->second);
  }

  /// A stored tensor enters the model at `loc`, when it is first looked up.
  Expected<Tensor> lookUp(StringRef name, Location loc);
  Tensor createWeight(StringRef name, const TensorSpec &spec, Location loc);

  /// The contents of `tensor`. Inputs that it depends on must have files.
  /// Fails if that takes more than `maxWork` elements to compute.
  Expected<HostTensor> evaluate(const Tensor &tensor,
                                int64_t maxWork = 1 << 22) const;
  static bool dependsOnInputs(const Tensor &tensor);
  /// `tensor` as a constant, if it is small and can be evaluated.
  Tensor fold(const Tensor &tensor) const;
  static bool isSmallConstant(const Tensor &tensor);

  /// If `tensor` is an integer input, however rearranged, keeps its seeded
  /// values in `range`. With `isGuess`, that applies only if no certain limit
  /// is given.
  void limit(const Tensor &tensor, Uniform range, bool isGuess = false);
  /// If `tensor` is an input of floats, seeds it from `range`.
  void limitFloats(const Tensor &tensor, Uniform range);

  const TensorReader &tensorReader() const { return reader; }

  /// The static batch size that the options replaced, and with what.
  std::optional<std::pair<int64_t, int64_t>> batchChange;

private:
  Expected<HostTensor> readLeaf(Value leaf) const;

  Network &net;
  const OnnxGraph &graph;
  TensorReader reader;
  const OnnxOptions &options;
  llvm::StringMap<Tensor> defined;
  std::vector<std::string> inputNames;
  DenseMap<Value, Uniform> limits;
};

/// Chooses each weight's seeded range from how it is used, so that activations
/// neither vanish nor overflow.
void chooseWeightRanges(Block &body);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_ONNX_VALUES_H
