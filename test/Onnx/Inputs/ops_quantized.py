"""Cases for the ops on quantised tensors."""

import ml_dtypes
import numpy as np
from op_cases import case

MS = {"domain": "com.microsoft"}


def quantized(g, *shape, dtype=np.uint8):
    """Signed bytes have 7 bits, since ONNX Runtime's sums of two products saturate on AVX2."""
    low, high = {np.uint8: (0, 255), np.int8: (-64, 63)}.get(dtype, (-30000, 30000))
    return g.integers(low, high, *shape, dtype=dtype)


def stored(g, low, high, *shape, dtype=np.uint8):
    return np.asarray(g.rng.integers(low, high + 1, shape)).astype(dtype)


def scales(g, *shape, near=0.02):
    return g.real(g.rng.uniform(near / 2, near, shape))


def operand(g, *shape):
    return quantized(g, *shape), scales(g), stored(g, 100, 150)


def weights(g, channels, *shape):
    values = stored(g, -64, 63, *shape, dtype=np.int8)
    return values, scales(g, channels), np.zeros(channels, np.int8)


def quantize(g):
    ties = g.input(g.real([-np.inf, -300, -2.5, -1.5, -0.5, -0.4999, 0, 0.5, 1.5, 2.5, 126.5, 6e4]))
    x, blocked = g.floats(3, 5), {"axis": 1, "block_size": 2}
    return [
        g.op("QuantizeLinear", ties, g.real(1), np.int8(1)),
        g.op("QuantizeLinear", x, scales(g, 3), stored(g, 0, 255, 3), axis=0),
        g.op(
            "QuantizeLinear", x, scales(g, 3, 3), stored(g, -9, 9, 3, 3, dtype=np.int16), **blocked
        ),
    ]


def dequantize(g):
    nibbles = [stored(g, -8, 7, 3, count, dtype=ml_dtypes.int4) for count in (5, 3)]
    unsigned = stored(g, 0, 15, 7, dtype=ml_dtypes.uint4)
    return [
        g.op("DequantizeLinear", quantized(g, 3, 5), scales(g, 5), stored(g, 0, 255, 5)),
        g.op("DequantizeLinear", quantized(g, 5, dtype=np.int32), scales(g)),
        g.op("DequantizeLinear", nibbles[0], scales(g, 3, 3), nibbles[1], axis=1, block_size=2),
        g.op("DequantizeLinear", unsigned, scales(g)),
    ]


def round_trip(g):
    parameters = scales(g), np.uint16(30000)
    integers = g.op("QuantizeLinear", g.floats(9), *parameters, **MS)
    return g.op("DequantizeLinear", integers, *parameters, **MS)


def quantize_dynamically(g):
    inputs = g.floats(3, 5), g.positives(3, 5), g.between(0, 0, 3, 5)
    return [name for x in inputs for name in g.ops(3, "DynamicQuantizeLinear", x)]


def matmul_integer(g):
    a, b = quantized(g, 2, 3, 6), quantized(g, 6, 4, dtype=np.int8)
    return g.op("MatMulInteger", a, b, np.uint8(131), stored(g, -9, 9, 4, dtype=np.int8))


def conv_integer(g):
    x, weight = quantized(g, 1, 4, 4, 4), stored(g, 0, 127, 4, 2, 3, 3)
    return g.op("ConvInteger", x, weight, np.uint8(99), np.uint8(60), pads=[1, 0, 1, 1], group=2)


def qlinear_conv(g):
    inputs = *operand(g, 1, 2, 4, 4), *weights(g, 3, 3, 2, 3, 3), scales(g, near=0.1), np.uint8(120)
    return g.op("QLinearConv", *inputs, stored(g, -999, 999, 3, dtype=np.int32), pads=[1] * 4)


def result(g, near=0.05):
    return scales(g, near=near), np.uint8(120)


def only_f32(kind, inputs, outputs=1, **attributes):
    name = f"com.microsoft.{kind}" if attributes.get("domain") else kind
    case(name, lambda g: g.ops(outputs, kind, *inputs(g), **attributes), only_f32=True)


case("QuantizeLinear", quantize)
case("DequantizeLinear", dequantize)
case("com.microsoft.QuantizeLinear", round_trip)
case("DynamicQuantizeLinear", quantize_dynamically, only_f32=True)
case("MatMulInteger", matmul_integer, only_f32=True)
case("ConvInteger", conv_integer, only_f32=True)
case("QLinearConv", qlinear_conv, only_f32=True)
only_f32("QLinearMatMul", lambda g: [*operand(g, 3, 6), *weights(g, 4, 6, 4), *result(g)])

for kind in ("QLinearAdd", "QLinearMul"):
    only_f32(kind, lambda g: [*operand(g, 3, 5), *operand(g, 5), *result(g)], **MS)
for kind, attributes in {
    "QLinearLeakyRelu": {"alpha": 0.25},
    "QLinearSigmoid": {},
    "QLinearAveragePool": {"kernel_shape": [2, 2], "pads": [1, 0, 0, 1]},
    "QLinearGlobalAveragePool": {"channels_last": 0},
}.items():
    only_f32(kind, lambda g: [*operand(g, 1, 3, 3, 3), *result(g, 0.02)], **attributes, **MS)
only_f32(
    "QLinearSoftmax",
    lambda g: [*operand(g, 2, 3, 2), np.float32(1 / 256), np.uint8(0)],
    axis=1,
    opset=11,
    **MS,
)
only_f32(
    "QLinearConcat", lambda g: [*result(g), *operand(g, 2, 3), *operand(g, 2, 2)], axis=1, **MS
)
only_f32(
    "QLinearWhere", lambda g: [g.truths(2, 3), *operand(g, 2, 3), *operand(g, 3), *result(g)], **MS
)


def gemm(g):
    return [*operand(g, 3, 6), *weights(g, 4, 4, 6), stored(g, -999, 999, 4, dtype=np.int32)]


def to_float(g):
    (a, a_scale, a_zero), (b, b_scale, b_zero) = operand(g, 2, 3, 6), weights(g, 4, 6, 4)
    return [a, b, a_scale, b_scale, a_zero, b_zero, g.weights(4)]


def attention(g):
    (x, x_scale, x_zero), (w, w_scale, w_zero) = operand(g, 2, 3, 8), weights(g, 24, 8, 24)
    return [x, w, g.weights(24), x_scale, w_scale, g.input(np.int32([3, 2])), x_zero, w_zero]


def embeddings(g):
    ids = [g.integers(0, most, 2, 3, dtype=np.int32) for most in (9, 1)]
    tables = [stored(g, 0, 255, *shape) for shape in ((10, 8), (4, 8), (2, 8), (8,), (8,))]
    mask = g.input(np.int32([[1, 1, 1], [1, 0, 0]]))
    return [
        *ids,
        *tables,
        mask,
        *(scales(g) for _ in tables),
        *(stored(g, 99, 150) for _ in tables),
    ]


def lstm(g):
    matrices = [stored(g, -64, 63, 1, rows, 12, dtype=np.int8) for rows in (2, 3)]
    parameters = [x for _ in matrices for x in (scales(g, 1, 12), np.zeros((1, 12), np.int8))]
    return [g.between(-2, 2, 3, 1, 2), *matrices, g.weights(1, 24), "", "", "", "", *parameters]


only_f32("QGemm", gemm, transB=1, alpha=0.5, **MS)
only_f32("QGemm", lambda g: [*gemm(g), *result(g)], transB=1, **MS)
only_f32("MatMulIntegerToFloat", to_float, **MS)
only_f32(
    "DynamicQuantizeMatMul", lambda g: [g.floats(3, 6), *weights(g, 4, 6, 4), g.weights(4)], **MS
)
only_f32("QAttention", attention, num_heads=2, **MS)
only_f32("QEmbedLayerNormalization", embeddings, outputs=2, **MS)
only_f32("DynamicQuantizeLSTM", lstm, outputs=3, hidden_size=3, **MS)


def few_bits(g):
    x, sizes = g.floats(2, 40), {"K": 40, "N": 3, "block_size": 16, **MS}
    nibbles = stored(g, 0, 255, 3, 3, 8), scales(g, 3, 3), stored(g, 0, 255, 3, 2)
    return [
        g.op("MatMulNBits", x, *nibbles, "", g.floats(3), bits=4, **sizes),
        g.op("MatMulNBits", x, stored(g, 0, 255, 3, 3, 4), scales(g, 3, 3), bits=2, **sizes),
    ]


case("com.microsoft.MatMulNBits", few_bits)
