"""Cases for attention, rotary embeddings and the recurrent ops."""

import numpy as np
from op_cases import case

MS = {"domain": "com.microsoft"}


def keys(g, *shape):
    """Queries or keys. Large ones would leave the softmax to rounding."""
    return g.between(-2, 2, *shape)


def heads(g, queries=2, shared=2):
    return keys(g, 2, queries, 3, 4), keys(g, 2, shared, 5, 4), g.floats(2, shared, 5, 6)


def with_past(g):
    fresh = keys(g, 2, 3, 16), keys(g, 2, 3, 8), g.floats(2, 3, 8)
    past = keys(g, 2, 2, 2, 4), g.floats(2, 2, 2, 4)
    options = {"q_num_heads": 4, "kv_num_heads": 2, "is_causal": 1, "softcap": 1.5}
    return g.ops(4, "Attention", *fresh, keys(g, 3, 5), *past, qk_matmul_output_mode=3, **options)


def with_an_empty_row(g):
    mask = np.array([[1, 0, 1, 1, 0], [0, 0, 0, 0, 0], [0, 0, 0, 0, 1]], bool)
    return g.op("Attention", *heads(g, 4, 1), g.input(mask), scale=0.3)


def with_lengths(g):
    lengths = g.input(np.array([5, 2]))
    options = {"is_causal": 1, "left_window_size": 1}
    return g.op("Attention", *heads(g), "", "", "", lengths, **options)


case("Attention", with_past)
case("Attention", with_an_empty_row)
case("Attention", with_lengths, opset=25, by_reference=True)


def angles(g, *shape):
    return g.weights(*shape), g.weights(*shape)


case(
    "RotaryEmbedding",
    lambda g: [
        g.op("RotaryEmbedding", g.floats(2, 2, 3, 8), *angles(g, 9, 4), g.integers(0, 8, 2, 3)),
        g.op(
            "RotaryEmbedding",
            g.floats(2, 3, 16),
            *angles(g, 2, 3, 2),
            interleaved=1,
            num_heads=2,
            rotary_embedding_dim=4,
        ),
    ],
)
case(
    "com.microsoft.RotaryEmbedding",
    lambda g: g.op(
        "RotaryEmbedding", g.floats(2, 3, 16), g.integers(1, 5, 1), *angles(g, 9, 4), **MS
    ),
)


def self_attention(g):
    projected = keys(g, 2, 3, 5), g.weights(5, 24), g.weights(24)
    flags = g.input(np.int32([[1, 0, 1, 1, 1], [0, 1, 1, 0, 1]]))
    past, bias = keys(g, 2, 2, 2, 2, 4), keys(g, 1, 2, 3, 3)
    ends_and_starts = g.input(np.int32([3, 2, 1, 0]))
    options = {"num_heads": 2, **MS}
    return [
        *g.ops(2, "Attention", *projected, flags, past, unidirectional=1, **options),
        g.op(
            "Attention",
            *projected,
            ends_and_starts,
            "",
            bias,
            qkv_hidden_sizes=[6, 6, 12],
            **options,
        ),
    ]


def multi_head_attention(g):
    fresh = keys(g, 2, 3, 8), keys(g, 2, 2, 8), keys(g, 2, 2, 8), g.weights(24)
    mask, past = g.input(np.int32([5, 3])), (keys(g, 2, 2, 3, 4), keys(g, 2, 2, 3, 4))
    crossed = keys(g, 2, 2, 5, 4), keys(g, 2, 2, 5, 4)
    options = {"num_heads": 2, **MS}
    return [
        *g.ops(3, "MultiHeadAttention", *fresh, mask, keys(g, 2, 1, 3, 5), *past, **options),
        g.op("MultiHeadAttention", fresh[0], *crossed, scale=0.25, **options),
    ]


def group_query_attention(g):
    options = {"num_heads": 4, "kv_num_heads": 2, **MS}
    fresh, past = [keys(g, 2, 1, n) for n in (64, 32, 32)], [keys(g, 2, 2, 4, 16) for _ in "kv"]
    step = *fresh, *past, g.input(np.int32([4, 2])), np.int32(5), *angles(g, 9, 8)
    prompt = keys(g, 2, 4, 64), "", "", "", "", g.input(np.int32([3, 2])), np.int32(4)
    return [
        *g.ops(3, "GroupQueryAttention", *step, do_rotary=1, softcap=2.0, **options),
        g.op("GroupQueryAttention", *prompt, local_window_size=3, **options),
    ]


case("com.microsoft.Attention", self_attention)
case("com.microsoft.MultiHeadAttention", multi_head_attention)
case("com.microsoft.GroupQueryAttention", group_query_attention)


def recurrent(kind, gates, directions=1, has_lengths=False, **attributes):
    def build(g):
        size, width = 3, 3 * gates
        inputs = [keys(g, 4, 3, 2), g.weights(directions, width, 2)]
        inputs += [g.weights(directions, width, size), g.weights(directions, 2 * width)]
        inputs += [
            g.input(np.int32([4, 0, 2])) if has_lengths else "",
            keys(g, directions, 3, size),
        ]
        if kind == "LSTM":
            inputs += [keys(g, directions, 3, size), g.weights(directions, 3 * size)]
        return g.ops(3 if kind == "LSTM" else 2, kind, *inputs, hidden_size=size, **attributes)

    case(kind, build)


recurrent("LSTM", 4, 2, has_lengths=True, direction="bidirectional", clip=0.9)
recurrent(
    "LSTM",
    4,
    input_forget=1,
    activations=["HardSigmoid", "ScaledTanh", "Softsign"],
    activation_alpha=[0.3, 1.5],
    activation_beta=[0.4, 0.7],
)
recurrent("GRU", 3, has_lengths=True, direction="reverse", linear_before_reset=1)
recurrent("GRU", 3, clip=0.8)
recurrent("RNN", 1, 2, direction="bidirectional", activations=["Relu", "Tanh"])
