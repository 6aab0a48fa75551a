"""Cases for arithmetic, shapes, indexing, reductions, normalisations, products and windows."""

import itertools

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from op_cases import case


def simple(names, inputs, attributes=None, **options):
    """A case for each of the ops `names`, on the inputs that `inputs` draws."""
    for name in names.split():
        case(name, lambda g, name=name: g.op(name, *inputs(g), **attributes or {}), **options)


def vector(g):
    return [g.floats(24)]


def pair(g):
    return g.floats(3, 8), g.floats(8)


def image(g):
    return [g.floats(2, 4, 5, 6)]


def bits(g):
    return g.integers(-99, 99, 9, dtype=np.int32), g.integers(-99, 99, 9, dtype=np.int32)


def and_then(inputs, *more):
    return lambda g: [*inputs(g), *more]


NEWEST = {"opset": 29, "by_reference": True}

# Arithmetic and logic. test/Onnx/precision.test holds functions of one float to their last bits.
simple("Neg Abs Sign Floor Ceil Round Sin Cos Tanh Erf Atan Asinh Identity IsNaN", vector)
simple("Exp Sinh Cosh", lambda g: [g.op("Clip", g.floats(24), g.real(-11.5), g.real(11.5))])
simple("Log Sqrt Reciprocal", lambda g: [g.positives(24)])
simple("Tan Asin Acos Atanh", lambda g: [g.between(-1, 1, 24)])
simple("Acosh", lambda g: [g.between(1, 1 + g.magnitude, 24)])
simple("Expm1 Log1p", lambda g: [g.between(0, min(g.magnitude, 11), 24)], **NEWEST)
simple("Add Sub Mul Div Max Min Equal Less LessOrEqual Greater GreaterOrEqual", pair)
simple("Sum Mean", lambda g: [g.between(0, 150 * g.magnitude, 8) for _ in range(3)])
simple("Mod", pair, {"fmod": 1})
simple("Mod", pair, opset=28)
simple("Pow", lambda g: [g.positives(8), g.between(-1, 1.5, 8)])
for power in (-2, -0.5, 3, 1.25):
    simple("Pow", lambda g, power=power: [g.positives(8), g.real(power)])
simple("Clip", lambda g: [g.floats(24), g.real(-g.magnitude / 2), g.positives()])
simple("IsInf", lambda g: [g.input(g.real([1, np.inf, -np.inf, np.nan]))], {"detect_negative": 0})
simple("Where", lambda g: [g.truths(8), *pair(g)])
simple("And Or Xor", lambda g: [g.truths(9), g.truths(9)])
simple("Not", lambda g: [g.truths(9)])
simple("BitwiseAnd BitwiseOr BitwiseXor", bits)
simple("BitwiseNot", lambda g: bits(g)[:1])
for direction in ("LEFT", "RIGHT"):
    simple(
        "BitShift",
        lambda g: [g.integers(-(2**62), 2**62, 70), g.input(np.arange(-3, 67))],
        {"direction": direction},
        opset=28,
    )
simple("BitCast", lambda g: bits(g)[:1], {"to": TensorProto.UINT32}, opset=28)
simple("Cast", vector, {"to": TensorProto.INT32})
simple("CastLike", lambda g: [bits(g)[0], g.floats(1)])

# Activations. ONNX Runtime's exponentials have an error that does not shrink with the result.
simple("Relu LeakyRelu ThresholdedRelu HardSigmoid HardSwish Softsign Gelu Dropout", vector)
simple("Elu Selu Sigmoid Softplus Mish", vector, floor=0.02)
simple("Celu", vector, {"alpha": 2.0}, opset=28, floor=0.02)
simple("Gelu", vector, {"approximate": "tanh"})
simple("Shrink", vector, {"bias": 0.25, "lambd": 0.00005})
simple("PRelu", pair)
simple("Swish", vector, {"alpha": 1.5}, opset=24)
simple("SwiGLU", lambda g: [g.floats(24), g.between(-1, 1, 24)], **NEWEST)
simple("GeGLU", lambda g: [g.floats(24), g.between(-1, 1, 24)], **NEWEST)

# Shapes.
case("Constant", lambda g: g.op("Constant", value=numpy_helper.from_array(g.real([g.magnitude]))))
case(
    "ConstantOfShape",
    lambda g: g.op("ConstantOfShape", [3], value=numpy_helper.from_array(g.real([g.magnitude]))),
)
simple("Range", lambda g: [g.real(x * g.magnitude) for x in (-1, 20.5, 1)], opset=28)
simple("EyeLike", lambda g: [g.floats(3, 4)], {"k": 1})
simple("Shape Size Flatten Transpose", image)
simple("Reshape", and_then(image, [0, -1, 3]))
simple("Squeeze", lambda g: [g.floats(2, 1, 3)])
simple("Unsqueeze", and_then(vector, [0, -1]))
simple("Expand", and_then(vector, [2, 1]))
simple("Tile", and_then(vector, [2]))
for mode in ("DCR", "CRD"):
    blocks = {"blocksize": 2, "mode": mode}
    simple("DepthToSpace SpaceToDepth", lambda g: [g.floats(1, 8, 2, 4)], blocks, opset=28)


def conditional(g):
    x, branches = g.floats(5), {}
    for side, kind in ("then_branch", "Neg"), ("else_branch", "Abs"):
        result = helper.make_empty_tensor_value_info(side)
        branches[side] = helper.make_graph(
            [helper.make_node(kind, [x], [side])], side, [], [result]
        )
    return g.op("If", g.op("Less", g.op("Size", x), 3), **branches)


case("If", conditional)

# Indexing.
simple("Slice", and_then(image, [-1, 1], [0, 9], [2, 3], [-2, 2]))
simple("Concat", lambda g: [g.floats(2, 3), g.floats(2, 4)], {"axis": 1})
case("Split", lambda g: g.ops(2, "Split", g.floats(7), num_outputs=2))
simple("Pad", lambda g: [g.floats(3, 4), [1, -1, 0, 2], g.floats()])
simple("CenterCropPad", lambda g: [g.floats(4, 7), [7, 4]])
simple("ReverseSequence", lambda g: [g.floats(5, 4, 2), g.integers(1, 5, 4)])
simple("Gather GatherElements", lambda g: [g.floats(4, 3), g.integers(-4, 3, 2, 3)])
simple("GatherND", lambda g: [g.floats(3, 3, 2), g.integers(-3, 2, 4, 2)])
simple("OneHot", lambda g: [g.integers(-4, 3, 5), [4], g.floats(2)])
simple("Trilu", and_then(image, 1))
for mode in ("nearest", "linear", "cubic"):
    corners = {"mode": mode, "coordinate_transformation_mode": "align_corners"}
    simple("Resize", and_then(image, "", np.float32([1, 1, 1.7, 0.7])), corners)
simple("Upsample", and_then(image, np.float32([1, 1, 2, 1.5])), {"mode": "linear"}, opset=9)

# Reductions.
simple(
    "ReduceSum ReduceMax ReduceMin ReduceMean ReduceL1 ReduceL2 ReduceSumSquare ReduceLogSumExp",
    lambda g: [g.floats(3, 40), [1]],
)
simple("ReduceLogSum ReduceMean", lambda g: [g.positives(2, 600), [1]])
simple("ReduceProd", lambda g: [g.op("Mul", g.positives(4), g.real([1, 1, 0.004, 0.004]))])
simple("ArgMax ArgMin Softmax LogSoftmax Hardmax", lambda g: [g.floats(3, 9)])
simple("CumSum", and_then(vector, 0), {"exclusive": 1, "reverse": 1})
simple("CumProd", lambda g: [g.floats(3, 2), 1], opset=28)
simple("LogCumSumExp", vector, **NEWEST)
for reduction, name in itertools.product(
    ("mean", "none"), ("NegativeLogLikelihoodLoss", "SoftmaxCrossEntropyLoss")
):
    simple(
        name,
        lambda g: [g.floats(90, 4, 3), g.integers(0, 3, 90, 3), g.between(0.5, 1, 4)],
        {"reduction": reduction, "ignore_index": 2},
    )


# Normalisations.
def scaled(*shape):
    return lambda g: [*image(g), g.weights(*shape), g.weights(*shape)]


def batch(g):
    return [*scaled(4)(g), g.floats(4), g.positives(4)]


simple("BatchNormalization", batch)
case("BatchNormalization", lambda g: g.ops(3, "BatchNormalization", *batch(g), training_mode=1))
simple("InstanceNormalization", scaled(4))
simple("GroupNormalization", scaled(4), {"num_groups": 2})
simple("LayerNormalization", scaled(5, 6), {"axis": 2})
case(
    "LayerNormalization",
    lambda g: g.ops(3, "LayerNormalization", *scaled(6)(g)),
    has_own_types=True,
)
simple("RMSNormalization", lambda g: [*image(g), g.weights(6)], {"axis": -2, "epsilon": 1e-9})
simple("MeanVarianceNormalization", image, **NEWEST)
simple("LpNormalization", image)
simple("LpNormalization", image, {"p": 1, "axis": 1})
simple("LRN", image, {"size": 3})


# Products. The large factors give terms that overflow f16, which `alpha` or a sum brings back.
def factors(left, right):
    return lambda g: [g.floats(*left), g.between(-200, 200, *right)]


simple("MatMul", factors((2, 3, 8), (8, 5)))
simple("Gemm", lambda g: [*factors((8, 3), (8, 5))(g), g.floats(5)], {"transA": 1, "alpha": 0.01})
simple("Gemm", factors((2, 8, 3), (5, 8)), {"transA": 1, "transB": 1}, **NEWEST)
simple("Einsum", factors((2, 3, 8), (2, 8)), {"equation": "bij,bj->ib"})
simple(
    "GroupedMatMul",
    lambda g: [*factors((3, 8), (4, 8, 5))(g), g.integers(0, 3, 3, 2), g.floats(4, 5)],
    **NEWEST,
)

# Windows.
WINDOW = {"kernel_shape": [3, 2], "strides": [2, 1], "pads": [1, 0, 1, 1]}
simple(
    "Conv ConvTranspose", lambda g: [*factors((1, 2, 5, 6), (2, 2, 3, 2))(g), g.floats(2)], WINDOW
)
simple("AveragePool LpPool", image, WINDOW)
simple("AveragePool", lambda g: [g.positives(1, 1, 600)], {"kernel_shape": [590]})
simple("LpPool", image, {"p": 3, **WINDOW})
for order in (0, 1):
    case("MaxPool", lambda g, o=order: g.ops(2, "MaxPool", *image(g), storage_order=o, **WINDOW))
TILES = {"kernel_shape": [2, 2], "strides": [2, 2]}
simple("MaxUnpool", lambda g: g.ops(2, "MaxPool", g.floats(2, 3, 4, 6), **TILES), TILES)
simple("GlobalAveragePool GlobalMaxPool", image)
simple("GlobalLpPool", image, opset=9)
simple(
    "Col2Im",
    lambda g: [g.floats(2, 12, 12), [5, 5], [3, 2]],
    {"strides": [2, 1], "pads": [1, 0, 1, 1], "dilations": [1, 2]},
)
case(
    "CausalConvWithState",
    lambda g: g.ops(
        2,
        "CausalConvWithState",
        *(g.floats(2, 3, 5), g.weights(3, 1, 3), g.weights(3), g.floats(2, 3, 4)),
        dilation=2,
        activation="silu",
    ),
    **NEWEST,
)

# Sampling.
for turn, (mode, padding) in enumerate(
    itertools.product(("nearest", "linear", "cubic"), ("zeros", "border", "reflection"))
):
    simple(
        "GridSample",
        lambda g: [*image(g), g.between(-2, 2, 2, 3, 4, 2)],
        {"mode": mode, "padding_mode": padding, "align_corners": turn % 2},
    )
for aligns in (0, 1):
    simple("AffineGrid", lambda g: [g.floats(2, 2, 3), [2, 1, 3, 4]], {"align_corners": aligns})
for mode, transform in ("avg", "half_pixel"), ("max", "output_half_pixel"):
    simple(
        "RoiAlign",
        lambda g: [
            *image(g),
            g.input(g.real([[-4, 1, 7, 15], [2.5, 0, 3, 9], [0, 0, 12, 10]])),
            g.integers(0, 1, 3),
        ],
        {"mode": mode, "coordinate_transformation_mode": transform, "sampling_ratio": 2}
        | {"output_height": 2, "output_width": 3, "spatial_scale": 0.5},
        opset=21,
    )

# Signals.
simple("HannWindow HammingWindow BlackmanWindow", lambda g: [9], {"periodic": 0}, only_f32=True)
simple("DFT", lambda g: [g.floats(2, 6, 3, 2), 7, 1])
simple("DFT", lambda g: [g.floats(2, 8, 1)], {"onesided": 1})
simple("DFT", lambda g: [g.floats(2, 5, 2)], {"onesided": 1, "inverse": 1})
simple("STFT", lambda g: [g.floats(2, 30, 1), 5, g.weights(8)])
