//===- ElementwiseOps.cpp -------------------------------------------------===//
//
// Arithmetic, comparisons, logic and casts.
//
//===----------------------------------------------------------------------===//

#include "Elementary.h"
#include "OpTable.h"
#include "Widening.h"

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

static OnnxOp::Import composed(Tensor (*function)(const Tensor &)) {
  return [=](OnnxNode &node) { return function(node[0]); };
}

/// The logarithm of a sum of exponentials, as in ONNX's own expansion of
/// LogSoftmax, is taken as a whole. The sum would have lost its small terms.
static Tensor importLog(OnnxNode &node) {
  Tensor x = node[0];
  Value value = x.getValue();
  if (auto reshape = value.getDefiningOp<ReshapeOp>())
    value = reshape.getInput();
  auto sum = value.getDefiningOp<ReduceOp>();
  auto terms = sum && sum.getKind() == ReduceKind::Sum
                   ? sum.getInput().getDefiningOp<ExpOp>()
                   : nullptr;
  if (!terms)
    return x.apply<LogOp>();
  Tensor exponents = x.sibling(terms.getInput());
  if (isNarrowFloat(x.elementType()))
    exponents = exponents.cast(DType::F32);
  return elementary::logSumExp(exponents, sum.getAxes())
      .cast(dtypeOf(x))
      .reshape(x.shape());
}

static Tensor divisor(OnnxNode &node) {
  node.values.limit(node[1], {1, 9});
  return node[1];
}

static Tensor importMod(OnnxNode &node) {
  Tensor x = node[0], y = divisor(node);
  bool truncates = node.flag("fmod");
  if (!x.holdsFloats())
    return truncates ? x - divideTowardZero(x, y) * y : x.apply<ModOp>(y);
  Tensor rest = x.apply<RemOp>(y);
  if (truncates)
    return rest;
  // The result takes the divisor's sign, even if it is zero.
  Tensor zero = (y < 0).select(y.full(-0.0), y.full(0));
  Tensor moved = (rest < 0).differsFrom(y < 0).select(rest + y, rest);
  return rest.equals(zero).select(zero, moved);
}

/// By squaring, since an f64 cannot hold every i64.
static Tensor integerPower(const Tensor &x, const Tensor &y) {
  // Past 63, only the powers of 0, 1 and -1 fit, and parity decides those.
  Tensor wide = y.cast(DType::I64), isNegative = wide < 0;
  Tensor exponent =
      (isNegative | (wide > 63)).select((wide & wide.full(1)) + 62, wide);
  Tensor power = x.full(1), square = x;
  for (int bit = 1; bit < 64; bit *= 2, square = square * square)
    power = ((exponent & wide.full(bit)) > 0).select(power * square, power);
  return (isNegative & absolute(x).differsFrom(x.full(1)))
      .select(x.full(0), power);
}

static Tensor importPow(OnnxNode &node) {
  Tensor y = node.asWritten(1),
         x = node[0].expand(Tensor::broadcastShape({node[0], y}));
  if (!x.holdsFloats()) {
    node.values.limit(y, {0, 4});
    return y.holdsFloats() ? x.cast(DType::F64)
                                 .apply<PowOp>(y.cast(DType::F64))
                                 .cast(dtypeOf(x))
                           : integerPower(x, y);
  }
  // This has the verifier check the exponent's shape, even if it goes unused.
  Tensor exponent = y.cast(dtypeOf(x)).expand(x.shape());
  if (auto real =
          dyn_cast_if_present<FloatAttr>(getUniformConstant(y.getValue())))
    return elementary::pow(x, real.getValueAsDouble());
  if (std::optional<int64_t> whole = getIntegerConstant(y.getValue()))
    return elementary::pow(x, double(*whole));
  return x.apply<PowOp>(exponent);
}

static Expected<Tensor> importBitShift(OnnxNode &node) {
  RB_TRY(require(!node[0].holdsFloats() && !node[1].holdsFloats(),
                 "its inputs must hold integers"));
  RB_TRY_ASSIGN(StringRef direction,
                node.choice("direction", {"LEFT", "RIGHT"}));
  node.values.limit(node[1], {0, 8.0 * double(byteWidth(dtypeOf(node[0])))});
  Tensor x = node[0].cast(DType::I64), count = node[1].cast(DType::I64);
  HostTensor powers(TensorSpec{DType::I64, {64}});
  for (int64_t bit : llvm::seq<int64_t>(64))
    powers.setInteger(bit, int64_t(uint64_t(1) << bit));
  // This is 0 for a count out of range, and negative for 63.
  Tensor factor = x.constant(powers.ref()).gather(count);
  Tensor shifted =
      direction == "LEFT"
          ? x * factor
          : (factor > 0).select(x / factor, -(x < 0).cast(DType::I64));
  return shifted.cast(dtypeOf(node[0]));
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
  // These two concern only 8-bit floats.
  node.ignore("saturate");
  node.ignore("round_mode");
  // A wide integer input that becomes a float or a truth value is most likely a
  // mask.
  if (byteWidth(dtypeOf(node[0])) >= 4 &&
      (isFloat(dtype) || dtype == DType::I1))
    node.values.limit(node[0], {0, 2}, /*isGuess=*/true);
  // Fold here: the importer folds only nodes whose inputs are all constant, and
  // a CastLike's second input need not be.
  Tensor converted = node[0].cast(dtype);
  return Values::isSmallConstant(node[0]) ? node.values.fold(converted)
                                          : converted;
}

static Expected<Tensor> importBitCast(OnnxNode &node) {
  RB_TRY_ASSIGN(DType to, decodeElementType(node.integer("to", 0)));
  DType from = dtypeOf(node[0]);
  RB_TRY(require(byteWidth(from) == byteWidth(to),
                 "it needs two types of one width"));
  RB_TRY(require(from == to || (!isFloat(from) && !isFloat(to)),
                 "the bits of a float are not supported"));
  return node[0].cast(to);
}

static void addArithmetic(OpTable &ops) {
  ops.beginFamily("arithmetic");
  ops.addExact("Neg", 1, unary<NegOp>);
  ops.addExact("Exp", 1, unary<ExpOp>);
  ops.addExact("Log", 1, importLog);
  ops.addExact("Sqrt", 1, unary<SqrtOp>);
  ops.addExact("Erf", 1, unary<ErfOp>);
  ops.addExact("Tanh", 1, unary<TanhOp>);
  ops.addExact("Sin", 1, unary<SinOp>);
  ops.addExact("Cos", 1, unary<CosOp>);
  ops.addExact("Floor", 1, unary<FloorOp>);
  ops.add("Tan", 1,
          [](OnnxNode &n) { return unary<SinOp>(n) / unary<CosOp>(n); });
  ops.add("Expm1", 1, composed(elementary::expm1));
  ops.add("Log1p", 1, composed(elementary::log1p));
  ops.add("Asin", 1, composed(elementary::asin));
  ops.add("Acos", 1, composed(elementary::acos));
  ops.add("Atan", 1, composed(elementary::atan));
  ops.add("Sinh", 1, composed(elementary::sinh));
  ops.add("Cosh", 1, composed(elementary::cosh));
  ops.add("Asinh", 1, composed(elementary::asinh));
  ops.add("Acosh", 1, [](OnnxNode &n) {
    n.values.limitFloats(n[0], {1, 9});
    return elementary::acosh(n[0]);
  });
  ops.add("Atanh", 1, composed(elementary::atanh));
  ops.add("Round", 1, composed(elementary::rint));
  ops.addExact("Ceil", 1,
               [](OnnxNode &n) { return -(-n[0]).apply<FloorOp>(); });
  ops.addExact("Abs", 1, [](OnnxNode &n) { return absolute(n[0]); });
  ops.addExact("Reciprocal", 1,
               [](OnnxNode &n) { return n[0].full(1) / n[0]; });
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
  ops.add("Mod", 2, importMod);
  ops.add("Pow", 2, importPow);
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
  ops.addExact("BitCast", 1, importBitCast, "between integers only");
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
    ops.add(prefix + "Not", 1,
            [](OnnxNode &n) { return n[0].apply<XorOp>(n[0].full(-1)); });
  }
  ops.addExact("BitShift", 2, importBitShift);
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

void bench::addElementwiseOps(OpTable &ops) {
  addArithmetic(ops);
  addLogic(ops);
}
