#include "Composition.h"

using namespace mlir;
using namespace mlir::bench;

static const OnnxOp::Import &importerOf(StringRef name) {
  static const OpTable table;
  return table.ops.at(name.str()).import;
}

Expected<Tensor> bench::importAs(StringRef name, OnnxNode &node,
                                 ArrayRef<Tensor> inputs) {
  return node.withInputs(inputs, importerOf(name));
}

Expected<Activation> Activation::parse(StringRef name, ArrayRef<double> &alphas,
                                       ArrayRef<double> &betas) {
  constexpr std::array<std::pair<StringLiteral, int>, 12> parameterCounts{
      {{"Relu", 0},
       {"Tanh", 0},
       {"Sigmoid", 0},
       {"Softsign", 0},
       {"Softplus", 0},
       {"LeakyRelu", 1},
       {"ThresholdedRelu", 1},
       {"Elu", 1},
       {"HardSigmoid", 2},
       {"Affine", 2},
       {"ScaledTanh", 2},
       {"Clip", 2}}};
  for (auto [known, parameters] : parameterCounts) {
    if (!name.equals_insensitive(known))
      continue;
    Activation activation;
    activation.name = known;
    if (parameters > 0 && !alphas.empty())
      activation.alpha = alphas.consume_front();
    if (parameters > 1 && !betas.empty())
      activation.beta = betas.consume_front();
    RB_TRY(require(parameters < 2 || known == "HardSigmoid" ||
                       (activation.alpha && activation.beta),
                   "its activation '{0}' needs two parameters", name));
    return activation;
  }
  return makeError("its activation '{0}' is not supported", name);
}

Tensor Activation::apply(OnnxNode &node, const Tensor &x) const {
  if (name == "Affine")
    return x * *alpha + *beta;
  if (name == "ScaledTanh")
    return (x * *beta).apply<uop::TanhOp>() * *alpha;
  if (name == "Clip")
    return clamp(x, *alpha, *beta);
  onnx::NodeProto proto;
  for (auto [key, value] : {std::pair("alpha", alpha), {"beta", beta}}) {
    if (!value)
      continue;
    onnx::AttributeProto &attribute = *proto.add_attribute();
    attribute.set_name(key);
    attribute.set_type(onnx::AttributeProto::FLOAT);
    attribute.set_f(float(*value));
  }
  OnnxNode plain({&proto, node.opset}, node.values, node.layer, {x},
                 /*widens=*/false);
  return cantFail(importerOf(name)(plain));
}

Error bench::requireShape(const Tensor &x, ArrayRef<int64_t> shape,
                          StringRef what) {
  return require(ArrayRef<int64_t>(x.shape()) == shape,
                 "its {0} must have the shape [{1}]", what,
                 llvm::make_range(shape.begin(), shape.end()));
}

std::optional<Tensor> bench::optionalInput(OnnxNode &node, size_t index) {
  return node.has(index) ? std::optional(node[index]) : std::nullopt;
}

Tensor bench::plusOptionalInput(const Tensor &x, OnnxNode &node, size_t index) {
  return node.has(index) ? x + node[index].expand(x.shape()) : x;
}
