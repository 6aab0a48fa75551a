"""Cases for the scatters and TopK. `differential.py` draws many more, in f32 and in integers."""

import numpy as np
from op_cases import case


def scatter(kind, **attributes):
    def build(g):
        indices = np.array([[1, -1], [0, 2]])
        data, updates = g.floats(3, 4), g.floats(2, 2)
        return [g.op(kind, data, x, updates, **attributes) for x in (indices, g.input(indices))]

    return build


def average(g):
    indices = np.array([[2], [0], [2]])
    data, updates = g.floats(3, 4), g.floats(3, 4)
    return [
        g.op("ScatterND", data, x, updates, reduction="mean") for x in (indices, g.input(indices))
    ]


def into_cache(g):
    cache, update = g.floats(2, 2, 5, 3), g.floats(2, 2, 2, 3)
    return [
        g.op("TensorScatter", cache, update, g.input(np.array([3, 1]))),
        g.op("TensorScatter", cache, update, g.input(np.array([4, 7])), mode="circular"),
    ]


case("Scatter", scatter("Scatter", axis=1), opset=10)
case("ScatterElements", scatter("ScatterElements", reduction="add"))
case("ScatterND", average, opset=29, by_reference=True)
case("TensorScatter", into_cache, opset=25)
case("TopK", lambda g: g.ops(2, "TopK", g.floats(2, 40), [3]))
