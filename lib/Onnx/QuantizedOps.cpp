//===- QuantizedOps.cpp ---------------------------------------------------===//
//
// ONNX's own ops on quantised tensors.
//
//===----------------------------------------------------------------------===//

#include "Composition.h"
#include "Quantization.h"

using namespace mlir;
using namespace mlir::bench;

/// The input `index`, unpacked if the file stores several elements in a byte.
static Tensor readUnpacked(OnnxNode &node, size_t index) {
  std::optional<Packing> packing =
      node.values.packingOf(node.proto().input(int(index)));
  if (!packing)
    return node[index];
  return slice(unpackBytes(node[index], packing->bits, packing->isSigned), 0, 0,
               llvm::product_of(packing->shape))
      .reshape(packing->shape);
}

/// Lines up with `x` a scale or a zero point, of which there is one for the
/// tensor, for each place on an axis, or for each block of an axis.
static Expected<Tensor> alignParameter(OnnxNode &node, const Tensor &parameter,
                                       const Tensor &x) {
  int64_t block = node.integer("block_size", 0);
  node.ignore("axis");
  if (parameter.elements() == 1)
    return parameter.reshape({});
  RB_TRY_ASSIGN(int64_t axis, node.axis(1, x.rank()));
  constexpr StringLiteral what = "scale and zero point";
  if (block <= 0) {
    RB_TRY(requireShape(parameter, x.dim(axis), what));
    return alongAxis(parameter, axis, x.rank());
  }
  RB_TRY(requireShape(
      parameter,
      replaceAxis(x.shape(), axis, llvm::divideCeilSigned(x.dim(axis), block)),
      what));
  return repeatOverBlocks(parameter, axis, block, x.dim(axis));
}

/// The type that the attribute `name` gives, if it does.
static Expected<DType> readTypeOr(OnnxNode &node, StringRef name,
                                  DType byDefault) {
  int64_t code = node.integer(name, 0);
  return code == 0 ? byDefault : decodeElementType(code);
}

static Expected<Tensor> importQuantize(OnnxNode &node) {
  node.ignore("saturate");
  Tensor x = node[0];
  RB_TRY_ASSIGN(DType dtype,
                readTypeOr(node, "output_dtype",
                           node.has(2) ? dtypeOf(node[2]) : DType::UI8));
  Tensor zeroPoint = readParameter(node, 2, dtype, 0);
  RB_TRY(require(dtype == dtypeOf(zeroPoint) && !isFloat(dtype) &&
                     dtype != DType::I1,
                 "its output and zero point must have one integer type"));
  RB_TRY_ASSIGN(zeroPoint, alignParameter(node, zeroPoint, x));
  RB_TRY_ASSIGN(Tensor scale,
                alignParameter(node, readParameter(node, 1, DType::F32, 1), x));
  RB_TRY_ASSIGN(DType precision, readTypeOr(node, "precision", DType::F32));
  RB_TRY(require(isFloat(precision), "its precision must be that of a float"));
  Tensor steps = x.cast(precision);
  steps = steps / spreadAs(scale, x.shape(), precision);
  return roundToQuantized(
      byteWidth(precision) < 4 ? steps.cast(DType::F32) : steps, zeroPoint);
}

static Expected<Tensor> importDequantize(OnnxNode &node) {
  Quantized x = Quantized::read(node, 0, 1, 2);
  x.values = readUnpacked(node, 0);
  if (node.has(2))
    x.zeroPoint = readUnpacked(node, 2);
  RB_TRY(require(!x.values.holdsFloats(), "its input must hold integers"));
  RB_TRY_ASSIGN(x.scale, alignParameter(node, x.scale, x.values));
  RB_TRY_ASSIGN(x.zeroPoint, alignParameter(node, x.zeroPoint, x.values));
  RB_TRY_ASSIGN(DType dtype,
                readTypeOr(node, "output_dtype", dtypeOf(node.asWritten(1))));
  node.setOutputType(0, dtype);
  return x.dequantized();
}

static Expected<Tensor> importDynamicQuantize(OnnxNode &node) {
  RB_TRY(require(node[0].holdsFloats(), "its input must hold floats"));
  Quantized x = Quantized::dynamically(node[0]);
  node.moreOutputs = {x.scale, x.zeroPoint};
  return x.values;
}

/// `x`, where a vector of scales or zero points lies along `axis`.
static Quantized withVectorsAlong(Quantized x, int64_t axis) {
  for (Tensor *parameter : {&x.scale, &x.zeroPoint})
    if (parameter->rank() == 1 && axis >= 0 && axis < x.values.rank())
      *parameter = alongAxis(*parameter, axis, x.values.rank());
  return x;
}

/// `op`, a product or a convolution, on the centred values.
static Expected<Tensor> sumProducts(StringRef op, OnnxNode &node,
                                    const Quantized &a, const Quantized &b) {
  RB_TRY(require(!a.values.holdsFloats() && !b.values.holdsFloats(),
                 "its quantised inputs must hold integers"));
  return importAs(op, node, {a.centred(), b.centred()});
}

/// Takes `sums` from the two operands' scales to the output's, which is
/// input 6.
static Tensor requantize(OnnxNode &node, const Tensor &sums, const Tensor &left,
                         const Tensor &right) {
  auto spread = [&](const Tensor &scale) {
    return spreadAs(scale, sums.shape(), DType::F32);
  };
  Tensor factor = spread(left);
  factor = factor * spread(right);
  factor = factor / spread(readParameter(node, 6, DType::F32, 1));
  return roundToQuantized(sums.cast(DType::F32) * factor,
                          readParameter(node, 7, DType::UI8, 0));
}

static Expected<Tensor> importMatMulInteger(OnnxNode &node) {
  Quantized a = withVectorsAlong(Quantized::read(node, 0, noInput, 2),
                                 node[0].rank() - 2);
  return sumProducts("MatMul", node, a, Quantized::read(node, 1, noInput, 3));
}

static Expected<Tensor> importQLinearMatMul(OnnxNode &node) {
  Quantized a =
      withVectorsAlong(Quantized::read(node, 0, 1, 2), node[0].rank() - 2);
  Quantized b = Quantized::read(node, 3, 4, 5);
  RB_TRY_ASSIGN(Tensor sums, sumProducts("MatMul", node, a, b));
  return requantize(node, sums, a.scale, b.scale);
}

static Error requireOneScale(const Quantized &x) {
  return require(x.scale.rank() == 0 && x.zeroPoint.rank() == 0,
                 "its input must have one scale and one zero point");
}

// Padding is added after the zero point is taken off, and so stands for 0.
static Expected<Tensor> importConvInteger(OnnxNode &node) {
  Quantized x = Quantized::read(node, 0, noInput, 2);
  RB_TRY(requireOneScale(x));
  return sumProducts("Conv", node, x,
                     withVectorsAlong(Quantized::read(node, 1, noInput, 3), 0));
}

static Expected<Tensor> importQLinearConv(OnnxNode &node) {
  Quantized x = Quantized::read(node, 0, 1, 2),
            weight = withVectorsAlong(Quantized::read(node, 3, 4, 5), 0);
  RB_TRY(requireOneScale(x));
  RB_TRY_ASSIGN(Tensor sums, sumProducts("Conv", node, x, weight));
  if (node.has(8))
    sums = sums + alongAxis(node[8].reshape(sums.dim(1)), 1, sums.rank());
  return requantize(node, sums, x.scale,
                    alongAxis(weight.scale, 1, sums.rank()));
}

void bench::addQuantizedOps(OpTable &ops) {
  ops.beginFamily("quantisation");
  for (std::string domain : {"", "com.microsoft."}) {
    ops.add(domain + "QuantizeLinear", 2, importQuantize,
            "to integers of 8 bits or more; divides in f32 unless `precision` "
            "is given");
    ops.add(domain + "DequantizeLinear", 2, importDequantize,
            "from integers, which may have 2 or 4 bits in an initializer");
  }
  ops.add("DynamicQuantizeLinear", 1, importDynamicQuantize);
  ops.add("MatMulInteger", 2, importMatMulInteger);
  ops.add("ConvInteger", 2, importConvInteger);
  ops.add("QLinearMatMul", 8, importQLinearMatMul);
  ops.add("QLinearConv", 8, importQLinearConv);
}
