//===- OnnxNode.h -----------------------------------------------*- C++ -*-===//
//
// One node, as the code that imports its op sees it.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_ONNX_ONNXNODE_H
#define REWRITEBENCH_LIB_ONNX_ONNXNODE_H

#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Frontend/Indexing.h"
#include "Values.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

namespace mlir::bench {

/// Remembers what has been read, so that an attribute or input that the
/// importer does not know is refused rather than ignored.
class OnnxNode {
public:
  OnnxNode(GraphNode node, Values &values, Tensor layer,
           SmallVector<std::optional<Tensor>> inputs, bool widens)
      : opset(node.opset), values(values), layer(layer), node(node),
        inputs(std::move(inputs)), wasRead(this->inputs.size()),
        widens(widens) {}

  bool has(size_t index) const {
    return index < inputs.size() && inputs[index];
  }
  /// An input that the node `has`. Unless the op is exact, f16 and bf16 arrive
  /// as f32, and `narrowOutput` rounds the results.
  Tensor operator[](size_t index);
  /// The same input, in the type that the model gives it.
  Tensor asWritten(size_t index);
  SmallVector<Tensor> allInputs();
  const onnx::NodeProto &proto() const { return *node.proto; }

  /// The values of an input, which must be known at import.
  Expected<HostTensor> constant(size_t index);
  Expected<Shape> integers(size_t index);
  Expected<SmallVector<double>> reals(size_t index);
  Expected<double> scalar(size_t index);

  /// Attributes. One of the wrong type reads as absent, and `finish` reports
  /// it.
  std::optional<int64_t> integer(StringRef name);
  int64_t integer(StringRef name, int64_t byDefault) {
    return integer(name).value_or(byDefault);
  }
  bool flag(StringRef name, bool byDefault = false) {
    return integer(name, byDefault ? 1 : 0) != 0;
  }
  std::optional<double> real(StringRef name);
  double real(StringRef name, double byDefault) {
    return real(name).value_or(byDefault);
  }
  StringRef text(StringRef name, StringRef byDefault);
  SmallVector<StringRef> texts(StringRef name);
  std::optional<Shape> integers(StringRef name);
  std::optional<SmallVector<double>> reals(StringRef name);
  const onnx::TensorProto *tensor(StringRef name);
  void ignore(StringRef name) { readNames.insert(name); }

  /// A string attribute that must be one of `choices`, and is the first by
  /// default.
  Expected<StringRef> choice(StringRef name, ArrayRef<StringRef> choices);
  /// The attribute "axis", made non-negative.
  Expected<int64_t> axis(int64_t byDefault, int64_t rank);
  /// What is the attribute `name` before opset `since`, and an input from then
  /// on.
  Expected<std::optional<Shape>> list(StringRef name, size_t index,
                                      int64_t since);

  /// Says that an output has another type than the first input that holds
  /// floats.
  void setOutputType(size_t index, DType dtype) { outputTypes[index] = dtype; }
  /// `output`, as the op computed it, in the type that the model gives it.
  Tensor narrowOutput(size_t index, const Tensor &output) const;

  /// What `import` makes of this node's attributes, on `others` for inputs.
  Expected<Tensor>
  withInputs(ArrayRef<Tensor> others,
             function_ref<Expected<Tensor>(OnnxNode &)> import);

  /// Fails if some attribute or input was not read, or had the wrong type.
  Error finish() const;

  int64_t opset;
  Values &values;
  /// Has no value, and serves to make constants in this node's layer.
  Tensor layer;
  /// The outputs after the first.
  SmallVector<Tensor> moreOutputs;

private:
  const onnx::AttributeProto *find(StringRef name,
                                   onnx::AttributeProto::AttributeType type);

  GraphNode node;
  SmallVector<std::optional<Tensor>> inputs;
  SmallVector<bool> wasRead;
  bool widens;
  std::map<size_t, DType> outputTypes;
  llvm::StringSet<> readNames;
  std::optional<std::string> mistyped;
};

/// Counts a negative axis from the end, and fails on one out of range.
Expected<int64_t> normalizeAxis(int64_t axis, int64_t rank);
/// Likewise, and fails on one that is repeated.
Expected<Shape> normalizeAxes(ArrayRef<int64_t> axes, int64_t rank);

/// Fails with that message unless `condition` holds.
template <typename... Args>
Error require(bool condition, const char *pattern, Args &&...args) {
  return condition ? Error::success()
                   : makeError(pattern, std::forward<Args>(args)...);
}

inline DType dtypeOf(const Tensor &x) { return dtypeOf(x.elementType()); }

/// A tensor of `shape` with `numbers`, in the type and layer of `like`.
Tensor constantLike(const Tensor &like, ArrayRef<double> numbers,
                    ArrayRef<int64_t> shape);

/// Integer division that rounds toward zero, as ONNX's does.
Tensor divideTowardZero(const Tensor &x, const Tensor &y);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_ONNX_ONNXNODE_H
