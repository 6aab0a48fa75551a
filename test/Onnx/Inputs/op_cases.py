"""How a file named ops_*.py gives `every_op.py` its cases.

A case builds its op in a graph, and returns the name of the output, or several names:

    case("Sub", lambda g: g.op("Sub", g.floats(2, 3), g.floats(3)))
    case("TopK", lambda g: g.ops(2, "TopK", g.floats(9), [3]))

`every_op.py float16 candidate TopK` runs just the cases of that name.
"""

import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from models import Graph


@dataclass
class Case:
    name: str
    build: Callable
    opset: int = 23
    # ONNX Runtime lacks the op, so ONNX's own reference stands in.
    by_reference: bool = False
    # The op takes no f16, or has float outputs of another type than its inputs.
    only_f32: bool = False
    has_own_types: bool = False
    # The error that is allowed, as a share of the largest element or of `floor`. A case needs
    # a floor where the peer's error does not shrink with the values.
    slack: float = 1e-5
    floor: float = 0


CASES = []


def case(name, build, **options):
    CASES.append(Case(name, build, **options))


class Draw(Graph):
    """A graph that draws seeded inputs, in the float type and of the magnitude under test."""

    def __init__(self, opset, dtype, rounded_to):
        super().__init__(opset)
        self.dtype, self.rounded_to = dtype, rounded_to

    def start(self, name, magnitude):
        self.rng, self.magnitude = np.random.default_rng(zlib.crc32(name.encode())), magnitude

    def real(self, values):
        """`values` as an array of the float type. `op` takes that for an initializer."""
        return np.asarray(values).astype(self.rounded_to).astype(self.dtype)

    def between(self, low, high, *shape):
        """An input whose range is the same at every magnitude."""
        return self.input(self.real(self.rng.uniform(low, high, shape)))

    def floats(self, *shape):
        return self.between(-self.magnitude, self.magnitude, *shape)

    def positives(self, *shape):
        return self.between(self.magnitude / 8, self.magnitude, *shape)

    def weights(self, *shape):
        """An initializer, between -1 and 1."""
        return self.constant(self.real(self.rng.uniform(-1, 1, shape)))

    def integers(self, low, high, *shape, dtype=np.int64):
        """An input, from `low` up to `high` inclusive."""
        return self.input(np.asarray(self.rng.integers(low, high + 1, shape)).astype(dtype))

    def truths(self, *shape):
        return self.integers(0, 1, *shape, dtype=bool)
