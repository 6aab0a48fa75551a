"""Cases for the activations, products and normalisations that ONNX Runtime's optimiser writes."""

import numpy as np
from op_cases import case


def fused(kind, inputs, outputs=(0,), floor=0, **attributes):
    def build(g):
        names = g.ops(max(outputs) + 1, kind, *inputs(g), domain="com.microsoft", **attributes)
        return [names[index] for index in outputs]

    case(f"com.microsoft.{kind}", build, floor=floor)


fused("Gelu", lambda g: [g.floats(3, 5)])
fused("BiasGelu", lambda g: [g.floats(3, 5), g.floats(5)])
fused("FastGelu", lambda g: [g.floats(3, 5), g.floats(5)])
fused("QuickGelu", lambda g: [g.floats(3, 5)], alpha=1.25)
fused(
    "FusedMatMul",
    lambda g: [g.floats(4, 2, 3), g.weights(2, 5, 4)],
    alpha=0.5,
    transA=1,
    transB=1,
    transBatchA=1,
)
fused(
    "FusedGemm",
    lambda g: [g.floats(3, 4), g.weights(5, 4), g.floats(5)],
    transB=1,
    activation="LeakyRelu",
    activation_alpha=0.25,
)
fused(
    "FusedConv",
    lambda g: [g.floats(1, 2, 4, 4), g.weights(3, 2, 3, 3), g.floats(3), g.floats(1, 3, 2, 2)],
    activation="Clip",
    activation_params=[-0.5, 6.0],
)
fused(
    "SkipLayerNormalization",
    lambda g: [g.floats(2, 3, 8), g.floats(3, 8), g.weights(8), g.weights(8), g.floats(8)],
    outputs=(0, 3),
)
fused(
    "SkipSimplifiedLayerNormalization",
    lambda g: [g.floats(2, 3, 8), g.floats(2, 3, 8), g.weights(8), g.floats(8)],
    outputs=(0, 3),
    epsilon=1e-6,
)
case(
    "SimplifiedLayerNormalization",
    lambda g: g.op("SimplifiedLayerNormalization", g.floats(2, 3, 8), g.weights(8), axis=-1),
)


def tokens(g):
    words, segments = (g.integers(0, most, 2, 3, dtype=np.int32) for most in (9, 1))
    tables = [g.floats(rows, 8) for rows in (10, 4, 2)]
    mask = g.input(np.int32([[1, 1, 1], [1, 0, 0]]))
    return [words, segments, *tables, g.weights(8), g.weights(8), mask]


fused("EmbedLayerNormalization", tokens, outputs=(0, 1, 2))
fused(
    "EmbedLayerNormalization",
    lambda g: [*tokens(g), g.integers(0, 3, 1, 3, dtype=np.int32)],
    (0, 1),
)
