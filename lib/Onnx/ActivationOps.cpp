//===- ActivationOps.cpp --------------------------------------------------===//
//
// Activations, gated ones too.
//
//===----------------------------------------------------------------------===//

#include "Elementary.h"
#include "OpTable.h"

#include <numbers>

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

/// `x` times the sigmoid of `gate`.
static Tensor gateBySigmoid(const Tensor &x, const Tensor &gate) {
  return x / ((-gate).apply<ExpOp>() + 1);
}

static Tensor importSwish(OnnxNode &node) {
  return gateBySigmoid(node[0], node[0] * node.real("alpha", 1));
}

static Expected<Tensor> importGelu(OnnxNode &node) {
  RB_TRY_ASSIGN(StringRef form, node.choice("approximate", {"none", "tanh"}));
  Tensor x = node[0];
  // Halving first cannot overflow.
  if (form == "none")
    return x * 0.5 * ((x * std::sqrt(0.5)).apply<ErfOp>() + 1);
  // This is (1 + tanh(y)) / 2 as the sigmoid of 2y, which does not cancel.
  double slope = std::sqrt(8 / std::numbers::pi);
  return gateBySigmoid(x, (x * x * (0.044715 * slope) + slope) * x);
}

static Tensor elu(const Tensor &x, double alpha, const Tensor &exponent) {
  return (x < 0).select(elementary::expm1(exponent) * alpha, x);
}

static Tensor softplus(const Tensor &x) {
  // One test for both terms keeps the slope right at 0.
  Tensor isNegative = x < 0;
  Tensor excess = elementary::log1p(isNegative.select(x, -x).apply<ExpOp>());
  return isNegative.select(excess, x + excess);
}

static Tensor importPRelu(OnnxNode &node) {
  Tensor x = node[0], slope = node[1];
  // Before opset 7, a vector of slopes has one for each channel.
  if (node.opset < 7 && slope.rank() == 1 && x.rank() > 1)
    slope = alongAxis(slope, 1, x.rank());
  return (x < 0).select(x * slope, x);
}

static Tensor importShrink(OnnxNode &node) {
  Tensor x = node[0].holdsFloats() ? node[0] : node[0].cast(DType::F64);
  double bias = node.real("bias", 0), lambda = node.real("lambd", 0.5);
  return (x < -lambda)
      .select(x + bias, (x > lambda).select(x - bias, x.full(0)))
      .cast(dtypeOf(node[0]));
}

static Expected<Tensor> importDropout(OnnxNode &node) {
  for (StringRef name : {"ratio", "seed"})
    node.ignore(name);
  bool trains = node.opset < 7 && !node.flag("is_test");
  if (node.has(2)) {
    RB_TRY_ASSIGN(double mode, node.scalar(2));
    trains = mode != 0;
  }
  if (trains) {
    RB_TRY_ASSIGN(double ratio,
                  node.has(1) ? node.scalar(1) : node.real("ratio", 0.5));
    RB_TRY(require(ratio == 0, "training mode is not supported"));
  }
  Tensor x = node.allInputs().front();
  node.moreOutputs.push_back(node.opset < 10 ? x.full(1) : x.allTrue());
  return x;
}

void bench::addActivationOps(OpTable &ops) {
  ops.beginFamily("activation");
  ops.addExact("Relu", 1, [](OnnxNode &n) { return relu(n[0]); });
  ops.add("LeakyRelu", 1, [](OnnxNode &n) {
    return (n[0] < 0).select(n[0] * n.real("alpha", 0.01F), n[0]);
  });
  ops.addExact("PRelu", 2, importPRelu);
  ops.add("ThresholdedRelu", 1, [](OnnxNode &n) {
    return (n[0] > n.real("alpha", 1)).select(n[0], n[0].full(0));
  });
  ops.add("Elu", 1,
          [](OnnxNode &n) { return elu(n[0], n.real("alpha", 1), n[0]); });
  ops.add("Selu", 1, [](OnnxNode &n) {
    return elu(n[0], n.real("alpha", 1.67326319F), n[0]) *
           n.real("gamma", 1.05070102F);
  });
  ops.add("Celu", 1, [](OnnxNode &n) {
    double alpha = n.real("alpha", 1);
    return elu(n[0], alpha, n[0] / alpha);
  });
  ops.add("Sigmoid", 1,
          [](OnnxNode &n) { return gateBySigmoid(n[0].full(1), n[0]); });
  ops.add("HardSigmoid", 1, [](OnnxNode &n) {
    return clamp(n[0] * n.real("alpha", 0.2F) + n.real("beta", 0.5), 0, 1);
  });
  ops.add("HardSwish", 1, [](OnnxNode &n) {
    return n[0] * clamp((n[0] + 3) * (1.0 / 6), 0, 1);
  });
  ops.add("Softplus", 1, [](OnnxNode &n) { return softplus(n[0]); });
  ops.add("Softsign", 1,
          [](OnnxNode &n) { return n[0] / (absolute(n[0]) + 1); });
  ops.add("Mish", 1,
          [](OnnxNode &n) { return n[0] * softplus(n[0]).apply<TanhOp>(); });
  ops.add("Swish", 1, importSwish);
  ops.add("SwiGLU", 2, [](OnnxNode &n) { return importSwish(n) * n[1]; });
  ops.add("Gelu", 1, importGelu);
  ops.add("GeGLU", 2, [](OnnxNode &n) -> Expected<Tensor> {
    RB_TRY_ASSIGN(Tensor gate, importGelu(n));
    return gate * n[1];
  });
  ops.add("Shrink", 1, importShrink);
  ops.addExact("Dropout", 1, importDropout, "inference only");
}
