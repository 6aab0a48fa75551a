"""Times tinygrad on one of our kernel groups, from movement ops to simplified indices.

The group is rebuilt op for op from tinygrad's tensors. Two steps of its `get_kernel_graph`
are timed: `run_rangeify`, and the rewrite named "symbolic+reduce_collapse+debuf". Its
earlier rewrites, its splitting into kernels, and all of its code generation are not.
"""

import gc
import json
import operator
import re
import time
from collections.abc import Callable
from typing import Any
from unittest.mock import patch

from tinygrad.helpers import Context
from tinygrad.schedule import rangeify
from tinygrad.tensor import Tensor

SIMPLIFY = "symbolic+reduce_collapse+debuf"

ELEMENTWISE: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "max": Tensor.maximum,
    "sqrt": Tensor.sqrt,
    "where": Tensor.where,
}


def build_constant(line: str, shape: list[int]) -> Any:
    text = line.split("dense<")[1].split(">")[0]
    special: dict[str, float] = {"true": True, "0xFF800000": float("-inf")}
    value = special[text] if text in special else float(text)
    return Tensor.full(tuple(shape), value, buffer=False)


def build_op(name: str, line: str, operands: list[Any]) -> Any:
    shape = [int(extent) for extent in line.rsplit("tensor<")[-1].split("x")[:-1]]
    if name == "load":
        return Tensor.empty(*shape)
    if name == "const":
        return build_constant(line, shape)
    if name in ELEMENTWISE:
        return ELEMENTWISE[name](*operands)
    (x,) = operands
    if name in ("reshape", "expand"):
        return getattr(x, name)(shape)
    numbers = json.loads(line[line.index("[") : line.index("]") + 1])
    if name == "permute":
        return x.permute(numbers)
    if name == "reduce":
        return getattr(x, line.split()[3])(tuple(numbers))
    axes = list(zip(numbers, x.shape, shape, strict=True))
    if name == "pad":
        return x.pad(tuple((at, new - old - at) for at, old, new in axes))
    assert name == "shrink", f"uop.{name} is not in ResNet50"
    return x.shrink(tuple((at, at + new) for at, _, new in axes))


def build_group(ir: str) -> Any:
    values: dict[str, Any] = {}
    for line in ir.splitlines():
        if found := re.match(r"\s*(%\d+) = uop\.(\w+)", line):
            operands = [values[name] for name in re.findall(r"%\d+", line)[1:]]
            values[found[1]] = build_op(found[2], line, operands)
    return values[re.findall(r"uop\.store (%\d+)", ir)[0]]


def time_lowering(ir: str) -> float:
    """In seconds."""
    spans: list[float] = []

    def timed(function: Callable[..., Any], name: str | None) -> Callable[..., Any]:
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            start = time.perf_counter()
            result = function(*args, **kwargs)
            if kwargs.get("name") == name:
                spans.append(time.perf_counter() - start)
            return result

        return wrapper

    with (
        Context(DEV="NULL", SCACHE=0, SPLIT_REDUCEOP=0),
        patch.object(rangeify, "run_rangeify", timed(rangeify.run_rangeify, None)),
        patch.object(rangeify, "graph_rewrite", timed(rangeify.graph_rewrite, SIMPLIFY)),
    ):
        result = build_group(ir)
        gc.collect()
        kernels = len(result.schedule_linear().src)
    assert (kernels, len(spans)) == (1, 2), "tinygrad's stages are not those that this expects"
    return sum(spans)
