//===- ElementwiseOps.cpp -------------------------------------------------===//
//
// Arithmetic, comparisons, logic, casts and activations.
//
//===----------------------------------------------------------------------===//

#include "OpTable.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

template <typename Op>
static Tensor unary(OnnxNode &node) {
  return node[0].apply<Op>();
}

template <typename Op>
static Tensor binary(OnnxNode &node) {
  return node[0].apply<Op>(node[1]);
}

template <typename Op>
static Tensor swapped(OnnxNode &node) {
  return node[1].apply<Op>(node[0]);
}

template <typename Op>
static Tensor variadic(OnnxNode &node) {
  SmallVector<Tensor> inputs = node.allInputs();
  Tensor result = inputs.front();
  for (const Tensor &input : llvm::drop_begin(inputs))
    result = result.apply<Op>(input);
  return result;
}

static Tensor exponential(const Tensor &x) { return x.apply<ExpOp>(); }
static Tensor roundDown(const Tensor &x) { return x.apply<FloorOp>(); }
static Tensor reciprocal(const Tensor &x) { return x.full(1) / x; }
static Tensor invert(const Tensor &x) { return x.apply<XorOp>(x.full(-1)); }

static Tensor roundToEven(const Tensor &x) {
  Tensor low = roundDown(x), rest = x - low;
  Tensor isOdd = (roundDown(low * 0.5) * 2).differsFrom(low);
  return ((rest > 0.5) | (rest.equals(x.full(0.5)) & isOdd))
      .select(low + 1, low);
}

static Tensor hyperbolicCosine(const Tensor &x) {
  return (exponential(x) + exponential(-x)) * 0.5;
}

static Tensor divisor(OnnxNode &node) {
  node.values.limit(node[1], {1, 9});
  return node[1];
}

static Tensor importMod(OnnxNode &node) {
  Tensor x = node[0], y = divisor(node);
  if (!node.flag("fmod"))
    return x.apply<ModOp>(y);
  return x.holdsFloats() ? x.apply<RemOp>(y) : x - divideTowardZero(x, y) * y;
}

static Tensor importPow(OnnxNode &node) {
  Tensor x = node[0], y = node.asWritten(1);
  TypedAttr known = getUniformConstant(y.getValue());
  auto real = dyn_cast_if_present<FloatAttr>(known);
  double exponent = real ? real.getValueAsDouble()
                         : double(getIntegerConstant(y.getValue()).value_or(0));
  if (exponent == 2 || exponent == 3) {
    x = x.expand(Tensor::broadcastShape({x, y}));
    return exponent == 2 ? x * x : x * x * x;
  }
  if (x.holdsFloats())
    return x.apply<PowOp>(y.cast(dtypeOf(x)));
  // A library's power of two integers may fall just short of an integer.
  node.values.limit(y, {0, 4});
  Tensor power = x.cast(DType::F64).apply<PowOp>(y.cast(DType::F64));
  return (y.holdsFloats() ? power : (y < 0).select(power, roundToEven(power)))
      .cast(dtypeOf(x));
}

static Tensor importClip(OnnxNode &node) {
  Tensor x = node[0];
  auto bound = [&](StringRef name, size_t index) -> std::optional<Tensor> {
    if (node.opset >= 11)
      return node.has(index) ? std::optional(node[index].reshape({}))
                             : std::nullopt;
    std::optional<double> number = node.real(name);
    return number ? std::optional(x.full(*number)) : std::nullopt;
  };
  if (std::optional<Tensor> low = bound("min", 1))
    x = x.apply<MaxOp>(*low);
  std::optional<Tensor> high = bound("max", 2);
  return high ? x.apply<MinOp>(*high) : x;
}

static Tensor convert(OnnxNode &node, DType dtype) {
  node.ignore("saturate");
  // A wide integer input that becomes a float or a truth value is most likely a
  // mask.
  if (byteWidth(dtypeOf(node[0])) >= 4 &&
      (isFloat(dtype) || dtype == DType::I1))
    node.values.limit(node[0], {0, 2}, /*isGuess=*/true);
  return node[0].cast(dtype);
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

static void addArithmetic(OpTable &ops) {
  ops.beginFamily("arithmetic");
  ops.addExact("Neg", 1, unary<NegOp>);
  ops.addExact("Exp", 1, unary<ExpOp>);
  ops.addExact("Log", 1, unary<LogOp>);
  ops.addExact("Sqrt", 1, unary<SqrtOp>);
  ops.addExact("Erf", 1, unary<ErfOp>);
  ops.addExact("Tanh", 1, unary<TanhOp>);
  ops.addExact("Sin", 1, unary<SinOp>);
  ops.addExact("Cos", 1, unary<CosOp>);
  ops.addExact("Floor", 1, unary<FloorOp>);
  ops.add("Tan", 1,
          [](OnnxNode &n) { return unary<SinOp>(n) / unary<CosOp>(n); });
  ops.add("Cosh", 1, [](OnnxNode &n) { return hyperbolicCosine(n[0]); });
  ops.add("Sinh", 1, [](OnnxNode &n) {
    return unary<TanhOp>(n) * hyperbolicCosine(n[0]);
  });
  ops.addExact("Ceil", 1, [](OnnxNode &n) { return -roundDown(-n[0]); });
  ops.add("Round", 1, [](OnnxNode &n) { return roundToEven(n[0]); });
  ops.addExact("Abs", 1, [](OnnxNode &n) { return absolute(n[0]); });
  ops.addExact("Reciprocal", 1, [](OnnxNode &n) { return reciprocal(n[0]); });
  ops.addExact("Sign", 1, [](OnnxNode &n) {
    return (n[0] > 0).select(n[0].full(1),
                             (n[0] < 0).select(n[0].full(-1), n[0]));
  });
  ops.addExact("Add", 2, binary<AddOp>);
  ops.addExact("Sub", 2, binary<SubOp>);
  ops.addExact("Mul", 2, binary<MulOp>);
  ops.addExact(
      "Div", 2,
      [](OnnxNode &n) {
        return n[0].holdsFloats() ? n[0] / n[1]
                                  : divideTowardZero(n[0], divisor(n));
      },
      "an integer over 0 is 0");
  ops.add("Mod", 2, importMod, "floats need `fmod`");
  ops.add("Pow", 2, importPow, "integers go through f64");
  ops.addExact("Max", 1, variadic<MaxOp>);
  ops.addExact("Min", 1, variadic<MinOp>);
  ops.add("Sum", 1, variadic<AddOp>);
  ops.add("Mean", 1, [](OnnxNode &n) {
    return variadic<AddOp>(n) / double(n.allInputs().size());
  });
  ops.addExact("Clip", 1, importClip);
  ops.addExact(
      "Cast", 1,
      [](OnnxNode &n) -> Expected<Tensor> {
        RB_TRY_ASSIGN(DType dtype, decodeElementType(n.integer("to", 0)));
        return convert(n, dtype);
      },
      "floats saturate as they become integers");
  ops.addExact("CastLike", 2,
               [](OnnxNode &n) { return convert(n, dtypeOf(n[1])); });
}

static void addLogic(OpTable &ops) {
  ops.beginFamily("logic");
  ops.addExact("Equal", 2, binary<EqOp>);
  ops.addExact("Less", 2, binary<LtOp>);
  ops.addExact("LessOrEqual", 2, binary<LeOp>);
  ops.addExact("Greater", 2, swapped<LtOp>);
  ops.addExact("GreaterOrEqual", 2, swapped<LeOp>);
  for (std::string prefix : {"", "Bitwise"}) {
    ops.add(prefix + "And", 2, binary<AndOp>);
    ops.add(prefix + "Or", 2, binary<OrOp>);
    ops.add(prefix + "Xor", 2, binary<XorOp>);
    ops.add(prefix + "Not", 1, [](OnnxNode &n) { return invert(n[0]); });
  }
  ops.addExact("Where", 3, [](OnnxNode &n) { return n[0].select(n[1], n[2]); });
  ops.addExact("IsNaN", 1, [](OnnxNode &n) { return n[0].differsFrom(n[0]); });
  ops.addExact("IsInf", 1, [](OnnxNode &n) -> Expected<Tensor> {
    RB_TRY(require(n[0].holdsFloats(), "its input must hold floats"));
    auto is = [&](StringRef wanted, double value) {
      return n[0].equals(n[0].full(n.flag(wanted, true) ? value : NAN));
    };
    return is("detect_positive", HUGE_VAL) | is("detect_negative", -HUGE_VAL);
  });
}

static Tensor elu(const Tensor &x, double alpha) {
  return (x < 0).select((exponential(x) - 1) * alpha, x);
}

static Tensor softplus(const Tensor &x) {
  return relu(x) + (exponential(-absolute(x)) + 1).apply<LogOp>();
}

static void addActivations(OpTable &ops) {
  ops.beginFamily("activation");
  ops.addExact("Relu", 1, [](OnnxNode &n) { return relu(n[0]); });
  ops.add("LeakyRelu", 1, [](OnnxNode &n) {
    return (n[0] < 0).select(n[0] * n.real("alpha", 0.01F), n[0]);
  });
  ops.add("PRelu", 2, [](OnnxNode &n) {
    // Before opset 7, a vector of slopes has one for each channel.
    bool byChannel = n.opset < 7 && n[1].rank() == 1 && n[0].rank() > 1;
    return (n[0] < 0).select(
        n[0] * (byChannel ? alongAxis(n[1], 1, n[0].rank()) : n[1]), n[0]);
  });
  ops.add("ThresholdedRelu", 1, [](OnnxNode &n) {
    return (n[0] > n.real("alpha", 1)).select(n[0], n[0].full(0));
  });
  ops.add("Elu", 1, [](OnnxNode &n) { return elu(n[0], n.real("alpha", 1)); });
  ops.add("Selu", 1, [](OnnxNode &n) {
    return elu(n[0], n.real("alpha", 1.67326319)) * n.real("gamma", 1.05070102);
  });
  ops.add("Celu", 1, [](OnnxNode &n) {
    double alpha = n.real("alpha", 1);
    return (n[0] < 0).select((exponential(n[0] / alpha) - 1) * alpha, n[0]);
  });
  ops.add("Sigmoid", 1,
          [](OnnxNode &n) { return reciprocal(exponential(-n[0]) + 1); });
  ops.add("HardSigmoid", 1, [](OnnxNode &n) {
    return clamp(n[0] * n.real("alpha", 0.2F) + n.real("beta", 0.5), 0, 1);
  });
  ops.add("HardSwish", 1,
          [](OnnxNode &n) { return n[0] * clamp(n[0] / 6 + 0.5, 0, 1); });
  ops.add("Softplus", 1, [](OnnxNode &n) { return softplus(n[0]); });
  ops.add("Softsign", 1,
          [](OnnxNode &n) { return n[0] / (absolute(n[0]) + 1); });
  ops.add("Mish", 1,
          [](OnnxNode &n) { return n[0] * softplus(n[0]).apply<TanhOp>(); });
  ops.add("Gelu", 1, [](OnnxNode &n) -> Expected<Tensor> {
    RB_TRY_ASSIGN(StringRef form, n.choice("approximate", {"none", "tanh"}));
    return form == "tanh" ? approximateGelu(n[0]) : gelu(n[0]);
  });
  ops.add(
      "Shrink", 1,
      [](OnnxNode &n) -> Expected<Tensor> {
        Tensor x = n[0];
        RB_TRY(require(x.holdsFloats(), "its input must hold floats"));
        double bias = n.real("bias", 0), lambda = n.real("lambd", 0.5);
        return (x < -lambda)
            .select(x + bias, (x > lambda).select(x - bias, x.full(0)));
      },
      "floats only");
  ops.addExact("Dropout", 1, importDropout, "inference only");
}

void bench::addElementwiseOps(OpTable &ops) {
  addArithmetic(ops);
  addLogic(ops);
  addActivations(ops);
}
