#include "RewriteBench/Run/ModelData.h"

#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Dialect/UOps.h"
#include "RewriteBench/Frontend/Npy.h"

using namespace mlir;
using namespace mlir::bench;

/// Tokenizers save i32 or i64, as the platform has it.
static Expected<HostTensor>
convertIntegers(const TensorRef &tensor, const Buffer &input, StringRef path) {
  HostTensor converted(input.spec);
  auto [least, greatest] = limitsOf(input.spec.dtype);
  for (int64_t i = 0, e = tensor.spec.elements(); i < e; ++i) {
    int64_t value = tensor.integer(i);
    if (value < least || value > greatest)
      return makeError("'{0}' has {1} at {2}, but the input '{3}' is {4}", path,
                       value, tensor.spec.formatIndex(i), input.name,
                       input.spec.str());
    converted.setInteger(i, value);
  }
  return converted;
}

static Expected<HostTensor> readInput(const Buffer &input, StringRef path) {
  RB_TRY_ASSIGN(HostTensor tensor, readTensorFileFor(input.spec.dtype, path));
  if (tensor.spec == input.spec)
    return tensor;
  // NumPy has no bf16, so f32 stands in for it.
  if (input.spec.dtype == DType::BF16 &&
      tensor.spec == TensorSpec{DType::F32, input.spec.shape})
    return convertTensor(tensor.ref(), DType::BF16);
  ArrayRef<int64_t> has = tensor.spec.shape, needs = input.spec.shape;
  if (has == needs && !isFloat(tensor.spec.dtype) && !isFloat(input.spec.dtype))
    return convertIntegers(tensor.ref(), input, path);
  bool onlyBatch = !has.empty() && !needs.empty() && has != needs &&
                   has.drop_front() == needs.drop_front();
  return makeError("'{0}' is {1}, but the input '{2}' is {3}{4}", path,
                   tensor.spec.str(), input.name, input.spec.str(),
                   onlyBatch ? "; --batch sets the batch size" : "");
}

std::optional<int64_t> DataOptions::impliedValue(const Buffer &input) const {
  if (input.kind != Buffer::Kind::Input || isFloat(input.spec.dtype) ||
      inputs.contains(input.name) || !inputs.contains("input_ids"))
    return std::nullopt;
  if (input.name == "attention_mask")
    return 1;
  if (input.name == "token_type_ids")
    return 0;
  return std::nullopt;
}

static StoredWeight locateWeight(const Buffer &parameter,
                                 const DataOptions &options) {
  bool isRenamed = options.sources && options.sources->contains(parameter.name);
  return {isRenamed ? options.sources->at(parameter.name)
                    : std::vector{parameter.name},
          specOf(parameter.value.getType())};
}

Expected<ModelData> ModelData::open(const Schedule &schedule,
                                    const DataOptions &options) {
  ModelData data;
  data.options = options;
  if (options.weights) {
    RB_TRY_ASSIGN(data.weights, Checkpoint::open(*options.weights));
  }
  std::vector<std::string> inputNames;
  std::vector<StoredWeight> parameters;
  for (const Buffer &buffer : schedule.buffers) {
    if (buffer.kind == Buffer::Kind::Parameter)
      parameters.push_back(locateWeight(buffer, options));
    if (buffer.kind != Buffer::Kind::Input)
      continue;
    inputNames.push_back(buffer.name);
    if (options.inputs.contains(buffer.name))
      RB_TRY(data.get(buffer).takeError());
  }
  if (data.weights)
    RB_TRY(data.weights->check(parameters));
  for (const auto &[name, path] : options.inputs)
    if (!llvm::is_contained(inputNames, name))
      return makeError("the model has no input '{0}'{1}", name,
                       suggestNearest(name, inputNames));
  return data;
}

Expected<HostTensor> ModelData::get(const Buffer &buffer) const {
  RB_TRY_ASSIGN(HostTensor tensor, getOriginal(buffer));
  if (!buffer.order.empty())
    tensor = permuteTensor(tensor.ref(), buffer.order);
  if (tensor.spec.dtype != buffer.spec.dtype)
    tensor = convertTensor(tensor.ref(), buffer.spec.dtype);
  if (buffer.holdsTf32)
    roundToTf32(tensor);
  return tensor;
}

Expected<HostTensor> ModelData::getOriginal(const Buffer &buffer) const {
  assert(buffer.kind != Buffer::Kind::Computed && "a kernel computes that");
  TensorSpec spec = specOf(buffer.value.getType());
  if (auto constant = buffer.value.getDefiningOp<uop::ConstOp>())
    return toHostTensor(cast<DenseElementsAttr>(constant.getValue()));
  if (buffer.kind == Buffer::Kind::Parameter && weights)
    return weights->read(locateWeight(buffer, options));
  if (buffer.kind == Buffer::Kind::Parameter && options.onnx) {
    if (!onnx) {
      RB_TRY_ASSIGN(onnx, OnnxWeights::open(*options.onnx));
    }
    if (options.keepsPlaceholders || !onnx->isPlaceholder(buffer.name))
      return onnx->read(buffer.name, spec);
  }
  if (buffer.kind == Buffer::Kind::Input &&
      options.inputs.contains(buffer.name))
    return readInput(buffer, options.inputs.at(buffer.name));
  if (std::optional<int64_t> value = options.impliedValue(buffer)) {
    HostTensor filled(spec);
    for (int64_t i = 0, e = spec.elements(); i < e; ++i)
      filled.setInteger(i, *value);
    return filled;
  }
  return seededTensor(spec, buffer.range, options.seed, buffer.name);
}
