#include "RewriteBench/Run/ModelData.h"

#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Dialect/UOps.h"
#include "RewriteBench/Frontend/Npy.h"

using namespace mlir;
using namespace mlir::bench;

static Expected<HostTensor> readInput(const Buffer &input, StringRef path) {
  RB_TRY_ASSIGN(HostTensor tensor, readTensorFile(path));
  if (tensor.spec == input.spec)
    return tensor;
  // ONNX's older tools keep the bits of a bf16 in a ui16.
  if (input.spec.dtype == DType::BF16 &&
      tensor.spec == TensorSpec{DType::UI16, input.spec.shape})
    return HostTensor(TensorRef{input.spec, tensor.data.data()});
  // NumPy has no bf16, so f32 stands in for it.
  if (input.spec.dtype == DType::BF16 &&
      tensor.spec == TensorSpec{DType::F32, input.spec.shape})
    return convertTensor(tensor.ref(), DType::BF16);
  ArrayRef<int64_t> has = tensor.spec.shape, needs = input.spec.shape;
  bool onlyBatch = !has.empty() && !needs.empty() && has != needs &&
                   has.drop_front() == needs.drop_front();
  return makeError("'{0}' is {1}, but the input '{2}' is {3}{4}", path,
                   tensor.spec.str(), input.name, input.spec.str(),
                   onlyBatch ? "; --batch sets the batch size" : "");
}

Expected<ModelData> ModelData::open(const Schedule &schedule,
                                    const DataOptions &options) {
  ModelData data;
  data.options = options;
  if (options.weights) {
    RB_TRY_ASSIGN(data.weights, Safetensors::open(*options.weights));
  }
  std::vector<std::string> inputNames;
  for (const Buffer &buffer : schedule.buffers) {
    if (buffer.kind == Buffer::Kind::Parameter && data.weights)
      RB_TRY(data.weights->find(buffer.name, specOf(buffer.value.getType()))
                 .takeError());
    if (buffer.kind != Buffer::Kind::Input)
      continue;
    inputNames.push_back(buffer.name);
    if (options.inputs.contains(buffer.name))
      RB_TRY(data.get(buffer).takeError());
  }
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
    return weights->read(buffer.name, spec);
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
  return seededTensor(spec, buffer.range, options.seed, buffer.name);
}
