#include "Inputs.h"

#include "RewriteBench/Onnx/Data.h"

using namespace mlir;
using namespace mlir::bench;

namespace {
struct Input {
  std::string name;
  TensorSpec spec;
  /// For each axis, the name of its dimension, or nothing if that is static.
  SmallVector<std::string> symbols;
  /// The shape of its file.
  std::optional<SmallVector<int64_t, 4>> given;
};
} // namespace

static Expected<Input> describeInput(const onnx::ValueInfoProto &info,
                                     const OnnxOptions &options) {
  if (!info.type().has_tensor_type())
    return makeError(
        "only tensors are supported, and not sequences, maps or optionals");
  const onnx::TypeProto::Tensor &type = info.type().tensor_type();
  Input input{info.name()};
  RB_TRY_ASSIGN(input.spec.dtype, decodeElementType(type.elem_type()));
  if (auto file = options.inputs.find(input.name);
      file != options.inputs.end()) {
    RB_TRY_ASSIGN(HostTensor contents, readTensorFile(file->second));
    input.given = contents.spec.shape;
  }
  if (!type.has_shape()) {
    if (!input.given)
      return makeError("it has no shape; give it one with --input {0}=FILE",
                       input.name);
    input.spec.shape = *input.given;
    input.symbols.resize(input.given->size());
  }
  for (const onnx::TensorShapeProto::Dimension &dim : type.shape().dim()) {
    std::string symbol = dim.dim_param();
    // Some exporters write -1 for a dimension that has no name.
    if (symbol.empty() && (!dim.has_dim_value() || dim.dim_value() < 0))
      symbol = formatStr("{0}.{1}", input.name, input.symbols.size());
    input.symbols.push_back(symbol);
    input.spec.shape.push_back(dim.dim_value());
  }
  return input;
}

/// Binds each leading symbol. If there is none, replaces the first input's
/// leading extent wherever an input leads with it, and returns what that was.
static std::optional<int64_t> bindBatch(MutableArrayRef<Input> inputs,
                                        int64_t batch,
                                        std::map<std::string, int64_t> &bound) {
  auto ranked = llvm::make_filter_range(
      inputs, [](const Input &input) { return !input.symbols.empty(); });
  bool isSymbolic = false;
  for (const Input &input : ranked) {
    if (!input.symbols.front().empty()) {
      bound.try_emplace(input.symbols.front(), batch);
      isSymbolic = true;
    }
  }
  if (isSymbolic || ranked.empty() ||
      ranked.begin()->spec.shape.front() == batch)
    return std::nullopt;
  int64_t written = ranked.begin()->spec.shape.front();
  for (Input &input : ranked)
    if (input.spec.shape.front() == written)
      input.spec.shape.front() = batch;
  return written;
}

Expected<BoundInputs> bench::bindInputs(const OnnxGraph &graph,
                                        const OnnxOptions &options) {
  std::vector<Input> inputs;
  for (const onnx::ValueInfoProto &info : graph.proto().input())
    if (!graph.tensors.contains(info.name()) ||
        options.inputs.contains(info.name()))
      RB_TRY(withContext(
          "input '" + info.name() + "'",
          describeInput(info, options).moveInto(inputs.emplace_back())));

  BoundInputs result;
  std::map<std::string, int64_t> bound = options.dimensions;
  if (options.batch)
    result.replacedBatch = bindBatch(inputs, *options.batch, bound);
  for (const Input &input : inputs)
    if (input.given)
      for (auto [symbol, extent] : llvm::zip(input.symbols, *input.given))
        bound.try_emplace(symbol, extent);

  std::vector<std::string> unbound;
  for (Input &input : inputs) {
    for (auto [axis, symbol, extent] :
         llvm::enumerate(input.symbols, input.spec.shape)) {
      if (symbol.empty())
        continue;
      extent = bound.contains(symbol) ? bound.at(symbol) : 1;
      if (llvm::is_contained(result.dimensions, symbol))
        continue;
      result.dimensions.push_back(symbol);
      if (!bound.contains(symbol))
        unbound.push_back(formatStr(
            "axis {0} of input '{1}' is unbound; give {2}--dim {3}=N", axis,
            input.name, axis == 0 ? "--batch N or " : "", symbol));
    }
    RB_TRY(withContext("input '" + input.name + "'",
                       checkShape(input.spec.shape)));
    result.specs.emplace_back(input.name, input.spec);
  }
  if (!unbound.empty())
    return makeError("{0}", llvm::join(unbound, "\n  "));
  return result;
}
