#include "OnnxNode.h"

#include "Widening.h"

using namespace mlir;
using namespace mlir::bench;
using onnx::AttributeProto;

Tensor OnnxNode::operator[](size_t index) {
  Tensor input = asWritten(index);
  return widens && isNarrowFloat(input.elementType()) ? input.cast(DType::F32)
                                                      : input;
}

Tensor OnnxNode::narrowOutput(size_t index, const Tensor &output) const {
  if (auto given = outputTypes.find(index); given != outputTypes.end())
    return output.cast(given->second);
  if (widens && output.elementType().isF32())
    for (const std::optional<Tensor> &input : inputs)
      if (input && input->holdsFloats())
        return isNarrowFloat(input->elementType())
                   ? output.cast(input->elementType())
                   : output;
  return output;
}

Tensor OnnxNode::asWritten(size_t index) {
  assert(has(index) && "the input is absent");
  wasRead[index] = true;
  return *inputs[index];
}

SmallVector<Tensor> OnnxNode::allInputs() {
  SmallVector<Tensor> present;
  for (size_t index = 0; index < inputs.size(); ++index)
    if (has(index))
      present.push_back((*this)[index]);
  return present;
}

Expected<HostTensor> OnnxNode::constant(size_t index) {
  if (!has(index))
    return makeError("its input {0} is missing", index);
  Expected<HostTensor> contents = values.evaluate(asWritten(index));
  if (!contents)
    return withContext("'" + proto().input(int(index)) +
                           "' must be known at import",
                       contents.takeError());
  return contents;
}

Expected<Shape> OnnxNode::integers(size_t index) {
  RB_TRY_ASSIGN(HostTensor contents, constant(index));
  RB_TRY(require(!isFloat(contents.spec.dtype),
                 "its input {0} must hold integers", index));
  return Shape(
      llvm::map_range(llvm::seq(contents.spec.elements()),
                      [&](int64_t at) { return contents.ref().integer(at); }));
}

Expected<SmallVector<double>> OnnxNode::reals(size_t index) {
  RB_TRY_ASSIGN(HostTensor contents, constant(index));
  return SmallVector<double>(
      llvm::map_range(llvm::seq(contents.spec.elements()),
                      [&](int64_t at) { return contents.ref().real(at); }));
}

Expected<double> OnnxNode::scalar(size_t index) {
  RB_TRY_ASSIGN(SmallVector<double> numbers, reals(index));
  RB_TRY(
      require(numbers.size() == 1, "its input {0} must be one number", index));
  return numbers.front();
}

const AttributeProto *OnnxNode::find(StringRef name,
                                     AttributeProto::AttributeType type) {
  readNames.insert(name);
  const AttributeProto *attribute = node.attribute(name);
  if (!attribute || attribute->type() == type)
    return attribute;
  mistyped = formatStr("its attribute '{0}' must be of type {1}", name,
                       AttributeProto::AttributeType_Name(type));
  return nullptr;
}

std::optional<int64_t> OnnxNode::integer(StringRef name) {
  const AttributeProto *attribute = find(name, AttributeProto::INT);
  return attribute ? std::optional(attribute->i()) : std::nullopt;
}

std::optional<double> OnnxNode::real(StringRef name) {
  const AttributeProto *attribute = find(name, AttributeProto::FLOAT);
  return attribute ? std::optional<double>(attribute->f()) : std::nullopt;
}

StringRef OnnxNode::text(StringRef name, StringRef byDefault) {
  const AttributeProto *attribute = find(name, AttributeProto::STRING);
  return attribute ? attribute->s() : byDefault;
}

SmallVector<StringRef> OnnxNode::texts(StringRef name) {
  const AttributeProto *attribute = find(name, AttributeProto::STRINGS);
  return attribute ? llvm::to_vector_of<StringRef>(attribute->strings())
                   : SmallVector<StringRef>();
}

std::optional<Shape> OnnxNode::integers(StringRef name) {
  const AttributeProto *attribute = find(name, AttributeProto::INTS);
  return attribute ? std::optional(llvm::to_vector<8>(attribute->ints()))
                   : std::nullopt;
}

std::optional<SmallVector<double>> OnnxNode::reals(StringRef name) {
  const AttributeProto *attribute = find(name, AttributeProto::FLOATS);
  return attribute
             ? std::optional(llvm::to_vector_of<double>(attribute->floats()))
             : std::nullopt;
}

const onnx::TensorProto *OnnxNode::tensor(StringRef name) {
  const AttributeProto *attribute = find(name, AttributeProto::TENSOR);
  return attribute ? &attribute->t() : nullptr;
}

Expected<StringRef> OnnxNode::choice(StringRef name,
                                     ArrayRef<StringRef> choices) {
  StringRef chosen = text(name, choices.front());
  RB_TRY(require(llvm::is_contained(choices, chosen),
                 "its {0} '{1}' is not one of {2}", name, chosen,
                 llvm::join(choices, ", ")));
  return chosen;
}

Expected<int64_t> OnnxNode::axis(int64_t byDefault, int64_t rank) {
  return normalizeAxis(integer("axis", byDefault), rank);
}

Expected<std::optional<Shape>> OnnxNode::list(StringRef name, size_t index,
                                              int64_t since) {
  if (opset < since)
    return integers(name);
  if (!has(index))
    return std::nullopt;
  RB_TRY_ASSIGN(Shape numbers, integers(index));
  return numbers;
}

Expected<Tensor>
OnnxNode::withInputs(ArrayRef<Tensor> others,
                     function_ref<Expected<Tensor>(OnnxNode &)> import) {
  OnnxNode inner({node.proto, opset}, values, layer,
                 {others.begin(), others.end()}, /*widens=*/false);
  Expected<Tensor> result = import(inner);
  readNames.insert_range(inner.readNames.keys());
  if (inner.mistyped)
    mistyped = inner.mistyped;
  return result;
}

Error OnnxNode::finish() const {
  if (mistyped)
    return makeError("{0}", *mistyped);
  for (const AttributeProto &attribute : proto().attribute())
    RB_TRY(require(readNames.contains(attribute.name()),
                   "its attribute '{0}' is not supported at opset {1}",
                   attribute.name(), opset));
  for (size_t index = 0; index < inputs.size(); ++index)
    RB_TRY(require(!has(index) || wasRead[index],
                   "its input {0} is not supported at opset {1}", index,
                   opset));
  return Error::success();
}

Expected<int64_t> bench::normalizeAxis(int64_t axis, int64_t rank) {
  RB_TRY(require(axis >= -rank && axis < rank,
                 "there is no axis {0} at rank {1}", axis, rank));
  return axis < 0 ? axis + rank : axis;
}

Expected<Shape> bench::normalizeAxes(ArrayRef<int64_t> axes, int64_t rank) {
  Shape result;
  for (int64_t given : axes) {
    RB_TRY_ASSIGN(int64_t axis, normalizeAxis(given, rank));
    RB_TRY(require(!llvm::is_contained(result, axis), "it names axis {0} twice",
                   axis));
    result.push_back(axis);
  }
  return result;
}

Tensor bench::constantLike(const Tensor &like, ArrayRef<double> numbers,
                           ArrayRef<int64_t> shape) {
  HostTensor contents(TensorSpec{dtypeOf(like), llvm::to_vector<4>(shape)});
  for (auto [position, number] : llvm::enumerate(numbers))
    contents.set(int64_t(position), number);
  return like.constant(contents.ref());
}

Tensor bench::divideTowardZero(const Tensor &x, const Tensor &y) {
  Tensor quotient = x / y;
  Tensor wasRoundedDown = (quotient < 0) & (quotient * y).differsFrom(x);
  return wasRoundedDown.select(quotient + 1, quotient);
}
