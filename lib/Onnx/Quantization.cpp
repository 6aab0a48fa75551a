#include "Quantization.h"

#include "Composition.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

static Tensor scalarOf(const Tensor &layer, DType dtype, double number) {
  HostTensor contents(TensorSpec{dtype, {}});
  contents.set(0, number);
  return layer.constant(contents.ref());
}

Tensor bench::readParameter(OnnxNode &node, size_t index, DType dtype,
                            double byDefault) {
  if (!node.has(index))
    return scalarOf(node.layer, dtype, byDefault);
  Tensor given = node[index];
  // A seeded scale should be positive, and leave most values unsaturated.
  if (given.holdsFloats())
    node.values.limitFloats(given, {1.0 / 64, 1.0 / 16});
  return given.elements() == 1 ? given.reshape({}) : given;
}

Tensor bench::spreadAs(const Tensor &x, ArrayRef<int64_t> shape, DType dtype) {
  return x.expand(shape).cast(dtype);
}

Quantized Quantized::read(OnnxNode &node, size_t values, size_t scale,
                          size_t zeroPoint) {
  return {node[values], readParameter(node, scale, DType::F32, 1),
          readParameter(node, zeroPoint, dtypeOf(node[values]), 0)};
}

Quantized Quantized::dynamically(const Tensor &x) {
  Shape axes = axisRange(0, x.rank());
  Tensor above = x.reduce(ReduceKind::Max, axes),
         below = (-x).reduce(ReduceKind::Max, axes);
  // Compute the scale and the zero point separately from those two. With a
  // shared intermediate, one kernel would give all zeros on positive inputs,
  // and its check would be inconclusive.
  auto findScale = [&] {
    Tensor range = relu(above);
    range = range + relu(below);
    return (range > 0).select(range / 255, range.full(1));
  };
  Tensor scale = findScale(), steps = relu(below);
  Tensor zeroPoint =
      roundToQuantized(steps / findScale(), scalarOf(x, DType::UI8, 0));
  return {roundToQuantized(x / scale, zeroPoint), scale, zeroPoint};
}

Tensor Quantized::centred() const {
  Tensor wide = values.cast(DType::I32);
  if (getIntegerConstant(zeroPoint.getValue()) == 0)
    return wide;
  return wide - spreadAs(zeroPoint, values.shape(), DType::I32);
}

Tensor Quantized::dequantized() const {
  return centred().cast(DType::F32) *
         spreadAs(scale, values.shape(), DType::F32);
}

// The reference cannot check an element that rounding error could move across a
// discontinuity. So this has one only at the ties, and does the rest in
// integers.
Tensor bench::roundToQuantized(const Tensor &steps, const Tensor &zeroPoint) {
  Tensor bounded = clamp(steps, -0x1p20, 0x1p20);
  Tensor halfUp = (bounded + 0.5).apply<FloorOp>();
  Tensor isTie = bounded.full(0.5) <= halfUp - bounded;
  Tensor whole = halfUp.cast(DType::I32);
  Tensor nearest = isTie.select(whole & whole.full(~1), whole);
  Tensor shifted = nearest + spreadAs(zeroPoint, steps.shape(), DType::I32);
  auto [least, greatest] = limitsOf(dtypeOf(zeroPoint));
  return clamp(shifted, double(least), double(greatest))
      .cast(dtypeOf(zeroPoint));
}

Expected<Tensor> bench::multiplyQuantized(OnnxNode &node, const Quantized &a,
                                          const Quantized &b) {
  RB_TRY(require(!a.values.holdsFloats() && !b.values.holdsFloats(),
                 "its quantised inputs must hold integers"));
  RB_TRY_ASSIGN(Tensor sums,
                importAs("MatMul", node, {a.centred(), b.centred()}));
  Tensor scale = spreadAs(a.scale, sums.shape(), DType::F32);
  scale = scale * spreadAs(b.scale, sums.shape(), DType::F32);
  return sums.cast(DType::F32) * scale;
}

Tensor bench::repeatOverBlocks(const Tensor &x, int64_t axis, int64_t block,
                               int64_t extent) {
  int64_t blocks = x.dim(axis);
  block = std::min(block, extent);
  return slice(x.reshape(replaceAxis(x.shape(), axis, {blocks, 1}))
                   .expand(replaceAxis(x.shape(), axis, {blocks, block}))
                   .reshape(replaceAxis(x.shape(), axis, blocks * block)),
               axis, 0, extent);
}

Tensor bench::unpackBytes(const Tensor &bytes, int64_t bits, bool isSigned) {
  int64_t last = bytes.rank() - 1, count = bytes.dim(last), parts = 8 / bits;
  Tensor whole =
      spreadAs(bytes.reshape(replaceAxis(bytes.shape(), last, {count, 1})),
               replaceAxis(bytes.shape(), last, {count, parts}), DType::I32);
  Tensor part = coordinates(whole, last + 1), fields = whole;
  for (int64_t index = 1; index < parts; ++index)
    fields = (part < double(index))
                 .select(fields, whole / double(1 << (index * bits)));
  auto span = double(1 << bits);
  fields = fields & fields.full(span - 1);
  if (isSigned)
    fields = (fields < span / 2).select(fields, fields - span);
  return fields.reshape(replaceAxis(bytes.shape(), last, count * parts));
}
