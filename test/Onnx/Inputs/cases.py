"""Small models that other importers have got wrong, with their right answers."""

import numpy as np
from onnx import AttributeProto, TensorProto, helper, numpy_helper

from models import Graph, expect


def row(*values):
    return np.float32([[values]])


g, answers = Graph(), []


def case(output, answer):
    g.outputs.append(output)
    answers.append(answer)


# An odd total of padding goes last for SAME_UPPER, and first for SAME_LOWER.
x = g.input(row(1, 2, 3))
case(g.op("Conv", x, row(10, 1), auto_pad="SAME_UPPER"), row(12, 23, 30))
case(g.op("Conv", x, row(10, 1), auto_pad="SAME_LOWER"), row(1, 12, 23))
# The total is never negative.
four = g.input(row(1, 2, 3, 4))
case(g.op("MaxPool", four, kernel_shape=[1], strides=[2], auto_pad="SAME_LOWER"), row(1, 3))

# A window that would start in the end padding is dropped.
nine = g.input(row(*range(1, 10)))
wide = {"kernel_shape": [4], "strides": [4], "pads": [2, 2], "ceil_mode": 1}
case(g.op("MaxPool", nine, **wide), row(2, 6, 9))
# The overhang past the padding stays out of the divisor.
overhanging = {"kernel_shape": [3], "strides": [2], "pads": [1, 1], "ceil_mode": 1}
case(g.op("AveragePool", four, count_include_pad=1, **overhanging), row(1, 3, 2))
case(g.op("AveragePool", four, **overhanging), row(1.5, 3, 4))
case(g.op("MaxPool", g.input(row(-3, -2, -5)), kernel_shape=[2], pads=[1, 1]), row(-3, -2, -2, -5))
case(g.op("ReduceMean", four, [2], keepdims=0), np.float32([[2.5]]))

case(g.op("GlobalLpPool", g.input(row(3, -4))), row(5))

# The last output is the last input, though 5 * 1.5 is not whole.
corners = {"mode": "linear", "coordinate_transformation_mode": "align_corners"}
resized = g.op("Resize", g.input(row(*range(5))), "", np.float32([1, 1, 1.5]), **corners)
case(resized, row(*np.linspace(0, 4, 7)))

# Integers keep all of their 64 bits.
bases, exponents = np.int64([3, -7, -1, 2, 0, -1]), np.int64([39, 21, 2**60 + 1, -1, 0, -2])
case(g.op("Pow", g.input(bases), g.input(exponents)), np.int64([3**39, -(7**21), -1, 0, 1, 1]))
case(g.op("Range", np.int64(2**60), np.int64(2**60 + 3), np.int64(1)), np.arange(3) + 2**60)
case(g.op("ReduceMean", g.input(np.int32([2**31 - 1] * 3))), np.int32([2**31 - 1]))

# Shape arithmetic, and an input that decides a shape.
size = g.op("Gather", g.op("Shape", four), [2])
shape = g.op("Concat", g.op("Div", size, [2]), g.input(np.int64([-1])), axis=0)
case(g.op("Reshape", four, shape), np.float32([[1, 2], [3, 4]]))
# Floats in it are rounded after each op: in f32, 10 * 0.7 is 7.
image = g.input(np.ones((1, 1, 3, 10), np.float32))
extents = g.op("Cast", g.op("Shape", image), to=TensorProto.FLOAT)
for scales, wanted in ([1, 1, 2, 1.5], (1, 1, 6, 15)), ([1, 1, 1, 0.7], (1, 1, 3, 7)):
    sizes = g.op("Floor", g.op("Mul", extents, np.float32(scales)))
    sizes = g.op("Cast", sizes, to=TensorProto.INT64)
    case(g.op("Resize", image, "", "", sizes), np.ones(wanted, np.float32))


def sparse(name, values, indices):
    tensors = numpy_helper.from_array(values, name), numpy_helper.from_array(np.int64(indices))
    return helper.make_sparse_tensor(*tensors, [1, 2, 2])


# A sparse tensor has positions, or coordinates.
g.sparse_initializers.append(sparse("sparse", np.float32([5, 7]), [1, 2]))
case(g.op("Neg", "sparse"), np.float32([[[0, -5], [-7, 0]]]))
held = g.op("Constant", sparse_value=sparse("", np.int32([3, 4]), [[0, 0, 0], [0, 1, 1]]))
case(g.op("Neg", held), np.int32([[[-3, 0], [0, -4]]]))


def branch(kind, *inputs, weights=(), output="result", **attributes):
    node = helper.make_node(kind, inputs, [output], **attributes)
    return helper.make_graph([node], "", [], [helper.make_empty_tensor_value_info(output)], weights)


# Branches nest, and have their own weights. One that is not taken may hold anything.
is_long, is_short = (g.op(kind, size, [3]) for kind in ("Greater", "Less"))
gain = numpy_helper.from_array(row(1, 2, 3, 4), "gain")
inner = {"then_branch": branch("Det", four), "else_branch": branch("Mul", four, "gain")}
outer = branch("If", is_short, weights=[gain], output="outer", **inner)
case(g.op("If", is_long, then_branch=outer, else_branch=branch("Det", four)), row(1, 4, 9, 16))

# Local functions: nested, with an attribute that is passed on, and its default.
leaky = helper.make_node("LeakyRelu", ["a"], ["t"])
leaky.attribute.append(helper.make_attribute_ref("alpha", AttributeProto.FLOAT))
leaky.attribute[0].ref_attr_name = "slope"
opsets = [helper.make_opsetid("", 21), helper.make_opsetid("local", 1)]
body = [leaky, helper.make_node("Neg", ["t"], ["b"])]
default = [helper.make_attribute("slope", 0.5)]
g.functions.append(helper.make_function("local", "F", ["a"], ["b"], body, opsets, [], default))
body = [helper.make_node("F", [a], [b], domain="local") for a, b in ("at", "tb")]
g.functions.append(helper.make_function("local", "Twice", ["a"], ["b"], body, opsets))
signed = g.input(row(-4, 8))
case(g.op("F", signed, domain="local", slope=0.25), row(1, -8))
case(g.op("Twice", signed, domain="local"), row(-2, 4))
# A branch in a function sees the function's values and attributes.
otherwise = branch("LeakyRelu", "a")
otherwise.node[0].attribute.extend(leaky.attribute)
body = [helper.make_node("If", ["c"], ["b"], then_branch=branch("Neg", "a"), else_branch=otherwise)]
g.functions.append(helper.make_function("local", "G", ["c", "a"], ["b"], body, opsets, ["slope"]))
case(g.op("G", is_long, signed, domain="local", slope=0.25), row(4, -8))
case(g.op("G", is_short, signed, domain="local", slope=0.25), row(-1, 8))

# A fill keeps its value under `run`.
filled = g.op("ConstantOfShape", [2], value=helper.make_tensor("", 1, [1], [3]))
case(g.op("Mul", signed, filled), row(-12, 24))
expect(g, answers)

# No step of an op overflows or underflows f16, unless its result does.
g, answers = Graph(opset=24), []
legs = g.input(np.float16([300, 400]))
case(g.op("Relu", legs), np.float16([300, 400]))
case(g.op("ReduceL2", legs), np.float16([500]))
case(g.op("LpNormalization", legs), np.float16([0.6, 0.8]))
case(g.op("MatMul", legs, np.float16([400, -300])), np.float16(0))
many = g.input(np.full((1, 1, 64), 2000, np.float16))
case(g.op("AveragePool", many, kernel_shape=[64]), np.float16([[[2000]]]))
case(g.op("Softplus", g.input(np.float16([-8]))), np.float16([np.log1p(np.exp(-8))]))
case(g.op("Cosh", g.input(np.float32([89]))), np.float32([np.cosh(89)]))
# Likewise in bf16, whose 8 bits cannot count to 257.
ones = g.op("Cast", g.input(np.ones(1, np.float32)), to=TensorProto.BFLOAT16)
case(g.op("Sum", g.op("Mul", ones, g.op("CastLike", [256], ones)), ones, ones), np.float32([258]))
expect(g, answers)

# Before opset 18, the axes are an attribute.
old = Graph(opset=17)
old.outputs = [old.op("ReduceMean", old.input(row(1, 2, 3, 4)), axes=[2], keepdims=0)]
expect(old, [np.float32([[2.5]])])

# Weights in a file of their own, and inputs in either order and byte order.
g = Graph()
weights = np.arange(600, dtype=np.float32).reshape(20, 30)
g.outputs = [g.op("MatMul", g.input(np.eye(2, 20, 1, np.float32), ["n", 20]), weights)]
g.save("big.onnx", save_as_external_data=True, location="big.onnx.data")
g.feeds["x0"] = np.asfortranarray(g.feeds["x0"].astype(">f4"))
expect(g, [weights[1:3]], path="big.onnx")

# Rarer attributes, against ONNX Runtime.
g = Graph(opset=23)
rng = np.random.default_rng(0)
x, gain = g.input(rng.normal(size=(2, 6, 5, 4)).astype(np.float32)), np.float32([1, 2, 3, 4, 5, 6])
bits = g.input(rng.integers(0, 255, 9, np.uint8))
g.outputs = [
    g.op("Gelu", x),
    g.op("Gelu", x, approximate="tanh"),
    g.op("Mish", x),
    g.op("GroupNormalization", x, gain, -gain, num_groups=3),
    g.op("RMSNormalization", x, gain[:4]),
    g.op("LpNormalization", x, axis=1),
    g.op("Einsum", x, x, gain, equation="a...cd,e...cf,b->fa..."),
    g.op("Resize", x, "", "", [2, 3], axes=[2, 3], mode="linear", antialias=1),
    g.op("Resize", x, "", "", [8, 8], axes=[2, 3], keep_aspect_ratio_policy="not_smaller"),
    g.op("BitwiseXor", g.op("BitwiseNot", bits), np.uint8([15])),
    g.op("ReduceMax", g.op("Greater", x, np.float32(1)), [3]),
]
expect(g)
