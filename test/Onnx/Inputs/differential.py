"""Seeded random ops of one kind, against ONNX Runtime."""

import sys

import numpy as np

from models import Graph, expect

rng = np.random.default_rng(int(sys.argv[2]))


def between(low, high, count=None):
    return rng.integers(low, high + 1, count).tolist()


def floats(*shape):
    return rng.uniform(-1, 1, shape).astype(np.float32)


def pick(*choices):
    return choices[between(0, len(choices) - 1)]


def move(g, x, like):
    """One movement of `x`, whose shape `like` has."""
    rank, axis = like.ndim, between(0, like.ndim - 1)
    n = like.shape[axis]
    match between(0, 8 if like.size < 200 else 3):
        case 0:
            order = rng.permutation(rank).tolist()
            return g.op("Transpose", x, perm=order), like.transpose(order)
        case 1:
            shape = [pick(*[d for d in range(1, like.size + 1) if like.size % d == 0]), -1]
            return g.op("Reshape", x, shape), like.reshape(shape)
        case 2:
            step = pick(-3, -2, -1, 1, 2, 3)
            start, end = between(0, n // 3), n + 5
            if step < 0:
                start, end = -1 - start, -n - 5
            kept = np.arange(n)[start:end:step]
            return g.op("Slice", x, [start], [end], [axis - rank], [step]), like.take(kept, axis)
        case 3:
            indices = np.array(between(-n, n - 1, pick(1, 3, (2, 2))))
            return g.op("Gather", x, g.input(indices), axis=axis), like.take(indices, axis)
        case 4:
            counts = between(1, 2, rank)
            return g.op("Tile", x, counts), np.tile(like, counts)
        case 5:
            other = floats(*like.shape[:axis], 2, *like.shape[axis + 1 :])
            joined = g.op("Concat", g.input(other), x, axis=axis)
            return joined, np.concatenate([other, like], axis)
        case 6:
            return g.op("Expand", x, [2] + [1] * rank), np.stack([like, like])
        case _:
            mode = pick("constant", "constant", "edge", "reflect", "wrap")
            pads = between(0, 2 if mode == "constant" else min(2, n - 1), 2)
            padded = g.op("Pad", x, pads, np.float32(pick(0, 0, 1.5)), [axis], mode=mode)
            return padded, np.pad(like, [pads if i == axis else [0, 0] for i in range(rank)])


def movement(g):
    like = floats(*between(1, 5, between(1, 3)))
    x = g.input(like)
    for _ in range(between(2, 7)):
        x, like = move(g, x, like)
    return x


def window(rank, dilates):
    sizes = between(1, 3, rank)
    attributes = {"kernel_shape": sizes, "strides": between(1, 3, rank)}
    if between(0, 3) == 0:
        attributes["strides"] = [between(1, size) for size in sizes]
        attributes["auto_pad"] = pick("SAME_UPPER", "SAME_LOWER", "VALID")
        return attributes
    attributes["pads"] = [between(0, size - 1) for size in sizes * 2]
    attributes["dilations"] = between(1, 2 if dilates else 1, rank)
    return attributes


def convolution(g):
    rank, groups, transposed = between(1, 3), between(1, 3), between(0, 2) == 0
    attributes = window(rank, dilates=True)
    ins, outs = between(1, 3, 2)
    channels = (groups * ins, outs) if transposed else (groups * outs, ins)
    if transposed and "pads" in attributes:
        attributes["output_padding"] = [between(0, s - 1) for s in attributes["strides"]]
    x = g.input(floats(between(1, 2), groups * ins, *between(5, 8, rank)))
    weights = [floats(*channels, *attributes["kernel_shape"]), floats(groups * outs)]
    kind = "ConvTranspose" if transposed else "Conv"
    return g.op(kind, x, *weights[: between(1, 2)], group=groups, **attributes)


def pool(g):
    rank, kind = between(1, 3), pick("MaxPool", "AveragePool", "AveragePool", "LpPool")
    attributes = window(rank, dilates=True)
    if "pads" in attributes:
        attributes["ceil_mode"] = between(0, 1)
    if kind == "AveragePool":
        attributes["count_include_pad"] = between(0, 1)
        # With no padding, ONNX's node tests count a dilated overhang, and ONNX Runtime does not.
        if not any(attributes.get("pads", [1])) and max(attributes["dilations"]) > 1:
            attributes["ceil_mode"] = 0
    return g.op(kind, g.input(floats(1, 2, *between(5, 9, rank)) - 1), **attributes)


def division(g):
    dtype = pick(np.int8, np.int16, np.int32, np.int64)
    x = np.array(between(-100, 100, 40), dtype)
    y = np.array([pick(-1, 1) * size for size in between(1, 12, pick(1, 40))], dtype)
    divisor = g.input(y) if between(0, 1) else y
    if between(0, 2) == 0:
        return g.op("Div", g.input(x), divisor)
    return g.op("Mod", g.input(x), divisor, fmod=between(0, 1))


def resize(g):
    shape, mode = [1, 2, *between(2, 7, 2)], pick("nearest", "linear", "cubic")
    transforms = ["half_pixel", "pytorch_half_pixel", "asymmetric", "align_corners"]
    attributes = {"mode": mode, "coordinate_transformation_mode": pick(*transforms)}
    if mode == "nearest":
        # Powers of two keep ties exact in ONNX Runtime's f32.
        attributes["coordinate_transformation_mode"] = pick(*transforms[:3])
        attributes["nearest_mode"] = pick(
            "floor", "ceil", "round_prefer_floor", "round_prefer_ceil"
        )
        scales = np.float32([1, 1, pick(2, 4), pick(0.5, 2)])
        return g.op("Resize", g.input(floats(1, 2, 4, 6)), "", scales, **attributes)
    if between(0, 1):
        # These scales leave a fraction of an element, and change the length.
        scales = np.float32([1, 1, pick(0.75, 1.5, 2.25), pick(0.6, 1.7)])
        return g.op("Resize", g.input(floats(*shape)), "", scales, **attributes)
    return g.op("Resize", g.input(floats(*shape)), "", "", [1, 2, *between(2, 12, 2)], **attributes)


def few_values(dtype, *shape):
    """Small whole numbers, so that there are ties and every sum is exact."""
    return rng.integers(-3, 4, shape).astype(dtype)


def scatter(g):
    dtype, shape = pick(np.float32, np.int32), between(1, 5, between(1, 3))
    reduction, depth = pick("none", "none", "add", "mul", "max", "min"), between(1, len(shape))
    kind, attributes = "ScatterND", {}
    match between(0, 2):
        case 0:
            kind, axis = "ScatterElements", between(0, len(shape) - 1)
            attributes["axis"] = pick(axis, axis - len(shape))
            places = rng.random(shape).argsort(axis)
            if reduction != "none":
                places = rng.integers(0, shape[axis], shape)
            indices = places[tuple(slice(between(1, n)) for n in shape)] - pick(0, shape[axis])
            updated = indices.shape
        case choice:
            # A strided slice, as from `y[1:, ::2] = x`, or else some of its places in any order.
            axes = [np.arange(between(0, n - 1), n, between(1, 2)) for n in shape[:depth]]
            indices = np.stack(np.meshgrid(*axes, indexing="ij"), -1)
            if choice == 2:
                rows = indices.reshape(-1, depth)
                indices = rng.choice(rows, between(1, len(rows)), replace=reduction != "none")
            indices = indices - pick(0, np.array(shape[:depth]))
            updated = (*indices.shape[:-1], *shape[depth:])
    data, updates = g.input(few_values(dtype, *shape)), g.input(few_values(dtype, *updated))
    indices = g.input(indices) if between(0, 2) == 0 else indices
    return g.op(kind, data, indices, updates, reduction=reduction, **attributes)


def top(g):
    shape, axis = between(1, 3, 2), between(0, 2)
    shape.insert(axis, pick(1, 7, 17, 70))
    x = few_values(pick(np.float32, np.int64), *shape)
    if x.dtype == np.float32:
        x[abs(x) == 3] *= np.inf
    k = between(1, min(shape[axis], 7))
    return pick(*g.ops(2, "TopK", g.input(x), [k], axis=axis, largest=between(0, 1)))


graph = Graph()
graph.outputs = [globals()[sys.argv[1]](graph) for _ in range(int(sys.argv[3]))]
expect(graph, devices=sys.argv[4:])
