//===- FusedOps.cpp -------------------------------------------------------===//
//
// The activations, products and normalisations that ONNX Runtime's optimiser
// writes.
//
//===----------------------------------------------------------------------===//

#include "Composition.h"
#include "Quantization.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

//===----------------------------------------------------------------------===//
// Products
//===----------------------------------------------------------------------===//

static Expected<Tensor> importFusedMatMul(OnnxNode &node) {
  SmallVector<Tensor, 2> operands;
  for (std::string side : {"A", "B"}) {
    Tensor x = node[operands.size()];
    if (node.flag("transBatch" + side) && x.rank() > 2)
      x = moveAxis(x, 0, x.rank() - 2);
    if (node.flag("trans" + side) && x.rank() > 1)
      x = moveAxis(x, x.rank() - 1, x.rank() - 2);
    operands.push_back(x);
  }
  RB_TRY(require(node[0].holdsFloats(), "its inputs must hold floats"));
  RB_TRY_ASSIGN(Tensor product, importAs("MatMul", node, operands));
  double alpha = node.real("alpha", 1);
  return alpha == 1 ? product : product * alpha;
}

/// Applies the function that the attribute "activation" names, if there is one.
static Expected<Tensor> activateResult(OnnxNode &node, const Tensor &x,
                                       ArrayRef<double> alphas,
                                       ArrayRef<double> betas) {
  StringRef name = node.text("activation", "");
  if (name.empty())
    return x;
  RB_TRY(require(x.holdsFloats(), "its inputs must hold floats"));
  RB_TRY_ASSIGN(Activation activation, Activation::parse(name, alphas, betas));
  return activation.apply(node, x);
}

/// The two operands, and the bias if there is one.
static SmallVector<Tensor> operandsAndBias(OnnxNode &node) {
  SmallVector<Tensor> inputs{node[0], node[1]};
  if (node.has(2))
    inputs.push_back(node[2]);
  return inputs;
}

static Expected<Tensor> importFusedGemm(OnnxNode &node) {
  RB_TRY_ASSIGN(Tensor product, importAs("Gemm", node, operandsAndBias(node)));
  std::optional<double> alpha = node.real("activation_alpha"),
                        beta = node.real("activation_beta");
  return activateResult(node, product,
                        alpha ? ArrayRef(*alpha) : ArrayRef<double>(),
                        beta ? ArrayRef(*beta) : ArrayRef<double>());
}

static Expected<Tensor> importFusedConv(OnnxNode &node) {
  RB_TRY_ASSIGN(Tensor y, importAs("Conv", node, operandsAndBias(node)));
  SmallVector<double> given =
      node.reals("activation_params").value_or(SmallVector<double>());
  return activateResult(node, plusOptionalInput(y, node, 3), given,
                        ArrayRef(given).drop_front(given.empty() ? 0 : 1));
}

//===----------------------------------------------------------------------===//
// Normalisations
//===----------------------------------------------------------------------===//

static double fusedEpsilon(OnnxNode &node) {
  return node.real("epsilon", 1e-12F);
}

/// `x` over its root mean square. No mean is taken off.
static Standardized overRootMeanSquare(const Tensor &x, ArrayRef<int64_t> axes,
                                       double epsilon) {
  Tensor root =
      (keepAxes(mean(x * x, axes), x, axes) + epsilon).apply<SqrtOp>();
  Tensor inverse = root.full(1) / root;
  return {x * inverse, inverse.full(0), inverse};
}

static Expected<Tensor> importSimplifiedLayerNorm(OnnxNode &node) {
  node.ignore("stash_type");
  RB_TRY_ASSIGN(int64_t axis, node.axis(-1, node[0].rank()));
  Standardized x = overRootMeanSquare(node[0], axisRange(axis, node[0].rank()),
                                      node.real("epsilon", 1e-5F));
  node.moreOutputs = {x.inverseDeviation};
  node.setOutputType(0, dtypeOf(node.asWritten(1)));
  node.setOutputType(1, DType::F32);
  return x.values * spreadAs(node[1], x.values.shape(), dtypeOf(x.values));
}

/// Normalises the sum of the first two inputs and the input `bias`, and scales
/// that by the third.
static Expected<Tensor> normalizeSkipped(
    OnnxNode &node, size_t bias,
    Standardized (*normalize)(const Tensor &, ArrayRef<int64_t>, double)) {
  RB_TRY(require(node[0].rank() > 0, "its input must not be a scalar"));
  Tensor sum =
      plusOptionalInput(plusOptionalInput(node[0], node, 1), node, bias);
  Standardized x = normalize(sum, sum.rank() - 1, fusedEpsilon(node));
  node.moreOutputs = {x.mean, x.inverseDeviation, sum};
  for (size_t statistic : {1, 2})
    node.setOutputType(statistic, DType::F32);
  return x.values * node[2].expand(sum.shape());
}

static Expected<Tensor> importSkipLayerNorm(OnnxNode &node) {
  RB_TRY_ASSIGN(Tensor scaled, normalizeSkipped(node, 4, standardize));
  return plusOptionalInput(scaled, node, 3);
}

/// The sum of the embeddings of words, positions and segments, normalised.
/// `decode` makes floats of what has been taken from the input `index`.
static Expected<Tensor>
embedTokens(OnnxNode &node, const std::optional<Tensor> &positions,
            function_ref<Tensor(const Tensor &, size_t index)> decode) {
  RB_TRY(require(node.has(2) && node.has(3) && node.has(5) && node.has(6) &&
                     node.has(1) == node.has(4) && node[0].rank() == 2,
                 "it needs a matrix of tokens, their tables, a scale and a "
                 "bias"));
  Shape tokens = node[0].shape();
  auto lookUp = [&](size_t index, const Tensor &ids) -> Expected<Tensor> {
    Tensor table = node[index];
    RB_TRY(require(table.rank() == 2 && !ids.holdsFloats(),
                   "it needs integer indices into matrices"));
    node.values.limit(ids, {0, double(table.dim(0))});
    return decode(take(table, 0, ids.expand(tokens)), index);
  };
  RB_TRY_ASSIGN(Tensor words, lookUp(2, node[0]));
  RB_TRY_ASSIGN(Tensor places,
                lookUp(3, positions ? *positions : coordinates(node[0], 1)));
  RB_TRY(require(positions || tokens[1] <= node[3].dim(0),
                 "it has embeddings for {0} positions, and not {1}",
                 node[3].dim(0), tokens[1]));
  Tensor sum = words + places;
  if (node.has(1)) {
    RB_TRY_ASSIGN(Tensor segments, lookUp(4, node[1]));
    sum = sum + segments;
  }

  Tensor lengths = node.layer.iota(tokens[0]).cast(DType::I32).full(0);
  if (node.has(7)) {
    RB_TRY(requireShape(node[7], tokens, "mask"));
    node.values.limit(node[7], {0, 2});
    lengths = node[7].equals(node[7].full(1)).cast(DType::I32).sum(1);
  }
  node.moreOutputs = {lengths, sum};
  Tensor x = standardize(sum, 2, fusedEpsilon(node)).values;
  x = x * decode(node[5].expand(x.shape()), 5);
  return x + decode(node[6].expand(x.shape()), 6);
}

static Expected<Tensor> importEmbedLayerNorm(OnnxNode &node) {
  node.ignore("mask_index_type");
  return embedTokens(node, optionalInput(node, 8),
                     [](const Tensor &x, size_t) { return x; });
}

static Expected<Tensor> importQuantizedEmbedLayerNorm(OnnxNode &node) {
  // The five scales follow the mask, and the five zero points follow those.
  return embedTokens(node, std::nullopt, [&](const Tensor &x, size_t index) {
    Quantized table = Quantized::read(node, index, index + 6, index + 11);
    table.values = x;
    return table.dequantized();
  });
}

void bench::addFusedOps(OpTable &ops) {
  ops.beginFamily("activation");
  ops.add("com.microsoft.Gelu", 1, [](OnnxNode &n) { return gelu(n[0]); });
  ops.add("com.microsoft.BiasGelu", 2,
          [](OnnxNode &n) { return gelu(plusOptionalInput(n[0], n, 1)); });
  ops.add("com.microsoft.FastGelu", 1, [](OnnxNode &n) {
    return approximateGelu(plusOptionalInput(n[0], n, 1));
  });
  ops.add("com.microsoft.QuickGelu", 1, [](OnnxNode &n) -> Expected<Tensor> {
    RB_TRY_ASSIGN(Tensor gate,
                  importAs("Sigmoid", n, n[0] * n.real("alpha", 1.702F)));
    return n[0] * gate;
  });

  ops.beginFamily("product");
  ops.add("com.microsoft.FusedMatMul", 2, importFusedMatMul);
  ops.add("com.microsoft.FusedGemm", 2, importFusedGemm);
  ops.beginFamily("window");
  ops.add("com.microsoft.FusedConv", 2, importFusedConv);

  ops.beginFamily("normalisation");
  ops.add("SimplifiedLayerNormalization", 2, importSimplifiedLayerNorm,
          "ONNX Runtime's name for RMSNormalization");
  ops.add("com.microsoft.SkipLayerNormalization", 3, importSkipLayerNorm);
  ops.add("com.microsoft.SkipSimplifiedLayerNormalization", 3, [](OnnxNode &n) {
    return normalizeSkipped(n, 3, overRootMeanSquare);
  });
  ops.add("com.microsoft.EmbedLayerNormalization", 1, importEmbedLayerNorm);
  ops.add("com.microsoft.QEmbedLayerNormalization", 1,
          importQuantizedEmbedLayerNorm);
}
