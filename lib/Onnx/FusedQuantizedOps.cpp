//===- FusedQuantizedOps.cpp ----------------------------------------------===//
//
// The ops that ONNX Runtime's quantiser writes, other than ONNX's own.
//
//===----------------------------------------------------------------------===//

#include "Composition.h"
#include "Quantization.h"

using namespace mlir;
using namespace mlir::bench;

/// `x` with the scale at input `index`, and the zero point after it.
static Tensor quantizeResult(OnnxNode &node, const Tensor &x, size_t index,
                             DType dtype) {
  Tensor steps = x / readParameter(node, index, DType::F32, 1);
  return roundToQuantized(steps, readParameter(node, index + 1, dtype, 0));
}

/// `op` between floats. From input `first`, each of the `count` operands has
/// three inputs. The result's scale is input `scale`.
static Expected<Tensor> applyDequantized(StringRef op, OnnxNode &node,
                                         size_t first, size_t count,
                                         size_t scale,
                                         SmallVector<Tensor> operands = {}) {
  for (size_t index = first; index < first + 3 * count; index += 3) {
    RB_TRY(require(node.has(index) && node.has(index + 1) && node.has(scale) &&
                       !node[index].holdsFloats(),
                   "it needs integers and a scale for each operand, and a "
                   "scale for its result"));
    operands.push_back(
        Quantized::read(node, index, index + 1, index + 2).dequantized());
  }
  RB_TRY_ASSIGN(Tensor result, importAs(op, node, operands));
  return quantizeResult(node, result, scale, dtypeOf(node[first]));
}

static Expected<Tensor> importQLinearConcat(OnnxNode &node) {
  size_t inputs = node.proto().input_size();
  RB_TRY(require(inputs % 3 == 2, "it needs three inputs for each part"));
  return applyDequantized("Concat", node, 2, inputs / 3, 0);
}

static Expected<Tensor> importQLinearSoftmax(OnnxNode &node) {
  node.opset = node.integer("opset", node.opset);
  return applyDequantized("Softmax", node, 0, 1, 3);
}

static Expected<Tensor> importQGemm(OnnxNode &node) {
  RB_TRY(require(node[0].rank() == 2 && node[3].rank() == 2 &&
                     !node[0].holdsFloats() && !node[3].holdsFloats(),
                 "it needs two matrices of integers"));
  Quantized a = Quantized::read(node, 0, 1, 2),
            b = Quantized::read(node, 3, 4, 5);
  for (auto [x, transposes] : {std::pair(&a, "transA"), {&b, "transB"}})
    if (node.flag(transposes))
      x->values = x->values.permute({1, 0});
  RB_TRY_ASSIGN(Tensor sums,
                importAs("MatMul", node, {a.centred(), b.centred()}));
  Tensor factor =
      a.scale.expand(sums.shape()) * node.real("alpha", 1) * b.scale;
  Tensor total = plusOptionalInput(sums, node, 6).cast(DType::F32);
  if (!node.has(7))
    return total * factor;
  Tensor steps = total * (factor / readParameter(node, 7, DType::F32, 1));
  return roundToQuantized(steps, readParameter(node, 8, dtypeOf(node[0]), 0));
}

static Expected<Tensor> importMatMulIntegerToFloat(OnnxNode &node) {
  Quantized a = Quantized::read(node, 0, 2, 4);
  RB_TRY(require(a.zeroPoint.rank() == 0,
                 "its first input must have one zero point"));
  RB_TRY_ASSIGN(Tensor product,
                multiplyQuantized(node, a, Quantized::read(node, 1, 3, 5)));
  return plusOptionalInput(product, node, 6);
}

static Expected<Tensor> importDynamicQuantizeMatMul(OnnxNode &node) {
  RB_TRY(require(node[0].holdsFloats(), "its first input must hold floats"));
  Quantized a = Quantized::dynamically(node[0]);
  RB_TRY_ASSIGN(Tensor product,
                multiplyQuantized(node, a, Quantized::read(node, 1, 2, 3)));
  return plusOptionalInput(product, node, 4);
}

/// The weights are (columns, blocks of rows, bytes of a block).
static Expected<Tensor> importMatMulNBits(OnnxNode &node) {
  node.ignore("accuracy_level");
  int64_t rows = node.integer("K", 0), columns = node.integer("N", 0),
          bits = node.integer("bits", 4), block = node.integer("block_size", 0);
  RB_TRY(require((bits == 2 || bits == 4 || bits == 8) && block >= 8 &&
                     block % 8 == 0 && !node.flag("weight_prepacked"),
                 "it needs 2, 4 or 8 bits, whole bytes in a block, and weights "
                 "that are not prepacked"));
  int64_t blocks = llvm::divideCeilSigned(rows, block);
  RB_TRY(requireShape(node[1], {columns, blocks, block / 8 * bits}, "weights"));
  RB_TRY(require(rows > 0 && columns > 0 && dtypeOf(node[1]) == DType::UI8,
                 "its weights must be bytes"));
  Tensor weights =
      unpackBytes(node[1], bits, /*isSigned=*/false).cast(DType::F32);
  auto perBlock = [&](const Tensor &x) {
    return spreadAs(x.reshape({columns, blocks, 1}), weights.shape(),
                    DType::F32);
  };
  Tensor zeroPoints = weights.full(double(1 << (bits - 1)));
  if (node.has(3) && node[3].holdsFloats()) {
    zeroPoints = perBlock(node[3]);
  } else if (node.has(3)) {
    Tensor bytes =
        node[3].reshape({columns, llvm::divideCeilSigned(blocks * bits, 8)});
    zeroPoints = perBlock(
        slice(unpackBytes(bytes, bits, /*isSigned=*/false), 1, 0, blocks));
  }
  weights = weights - zeroPoints;
  weights = (weights * perBlock(node[2])).reshape({columns, blocks * block});
  RB_TRY_ASSIGN(
      Tensor product,
      importAs("MatMul", node,
               {node[0], slice(weights, 1, 0, rows).permute({1, 0})}));
  return plusOptionalInput(product, node, 5);
}

void bench::addFusedQuantizedOps(OpTable &ops) {
  ops.beginFamily("quantisation");
  for (StringRef op : {"Add", "Mul"})
    ops.add("com.microsoft.QLinear" + op.str(), 2,
            [op](OnnxNode &n) { return applyDequantized(op, n, 0, 2, 6); });
  for (StringRef op : {"LeakyRelu", "Sigmoid"})
    ops.add("com.microsoft.QLinear" + op.str(), 2,
            [op](OnnxNode &n) { return applyDequantized(op, n, 0, 1, 3); });
  for (StringRef op : {"AveragePool", "GlobalAveragePool"})
    ops.add(
        "com.microsoft.QLinear" + op.str(), 2,
        [op](OnnxNode &n) -> Expected<Tensor> {
          RB_TRY(require(!n.flag("channels_last"),
                         "channels_last is not supported"));
          return applyDequantized(op, n, 0, 1, 3);
        },
        "without `channels_last`");
  ops.add("com.microsoft.QLinearWhere", 2, [](OnnxNode &n) {
    return applyDequantized("Where", n, 1, 2, 7, {n[0]});
  });
  ops.add("com.microsoft.QLinearConcat", 4, importQLinearConcat);
  ops.add("com.microsoft.QLinearSoftmax", 2, importQLinearSoftmax);
  ops.add("com.microsoft.QGemm", 5, importQGemm);
  ops.add("com.microsoft.MatMulIntegerToFloat", 4, importMatMulIntegerToFloat);
  ops.add("com.microsoft.DynamicQuantizeMatMul", 3,
          importDynamicQuantizeMatMul);
  ops.add(
      "com.microsoft.MatMulNBits", 3, importMatMulNBits,
      "multiplies in f32, whatever `accuracy_level` allows; without `g_idx`");
}
