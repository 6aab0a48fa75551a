"""Small models that other importers have got wrong, with their right answers."""

import numpy as np
from onnx import AttributeProto, helper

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

# Shape arithmetic, and an input that decides a shape.
size = g.op("Gather", g.op("Shape", four), [2])
shape = g.op("Concat", g.op("Div", size, [2]), g.input(np.int64([-1])), axis=0)
case(g.op("Reshape", four, shape), np.float32([[1, 2], [3, 4]]))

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

# A fill keeps its value under `run`.
filled = g.op("ConstantOfShape", [2], value=helper.make_tensor("", 1, [1], [3]))
case(g.op("Mul", signed, filled), row(-12, 24))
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

# Ops that are newer than Debian's test cases, against ONNX Runtime.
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
