#!/usr/bin/env python3
"""Shows how the time to check a model grows with wide concats, deep view stacks and their like.

Each graph is imported, lowered in both arms, compiled on a cold cache, run and checked, at two
sizes. Time is processor time. Growth is linear if the ratio of the times is at most that of the
sizes, and the script fails if it is over twice that. Needs onnx.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper
from tool import DEFAULT_TOOL


class Graph:
    def __init__(self) -> None:
        self.proto = onnx.GraphProto(name="grown")

    def input(self, *shape: int) -> str:
        name = f"x{len(self.proto.input)}"
        self.proto.input.append(helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape))
        return name

    def numbers(self, *values: int) -> str:
        name = f"c{len(self.proto.initializer)}"
        self.proto.initializer.append(numpy_helper.from_array(np.array(values, np.int64), name))
        return name

    def several(self, op: str, count: int, *inputs: str, **attributes: int) -> list[str]:
        outputs = [f"y{len(self.proto.node)}_{index}" for index in range(count)]
        self.proto.node.append(helper.make_node(op, inputs, outputs, None, None, **attributes))
        return outputs

    def add(self, op: str, *inputs: str, **attributes: int) -> str:
        return self.several(op, 1, *inputs, **attributes)[0]

    def shuffle(self, x: str) -> str:
        """A view of 6 by 10 that does not merge with another like it."""
        return self.add("Reshape", self.add("Transpose", x), self.numbers(6, 10))

    def shift(self, x: str) -> str:
        padded = self.add("Pad", x, self.numbers(0, 1, 0, 0))
        return self.add("Slice", padded, self.numbers(0, 0), self.numbers(6, 10))

    def save(self, outputs: list[str], path: Path) -> None:
        self.proto.output.extend(onnx.ValueInfoProto(name=name) for name in outputs)
        onnx.save(helper.make_model(self.proto, opset_imports=[helper.make_opsetid("", 18)]), path)


Build = Callable[[Graph, int], list[str]]


def chain(step: Callable[[Graph, str, str], str]) -> Build:
    def build(graph: Graph, size: int) -> list[str]:
        x = first = graph.input(6, 10)
        for _ in range(size):
            x = step(graph, x, first)
        return [x]

    return build


def split(graph: Graph, size: int) -> list[str]:
    return graph.several("Split", size, graph.input(4, 8 * size), axis=1, num_outputs=size)


GRAPHS: dict[str, Build] = {
    "concat": lambda g, n: [g.add("Concat", *(g.input(4, 8) for _ in range(n)), axis=1)],
    "concat-uneven": lambda g, n: [
        g.add("Concat", *(g.input(4, 1 + i * i % 23) for i in range(n)), axis=1)
    ],
    "concat-chain": chain(lambda g, x, first: g.add("Concat", x, first, axis=1)),
    "sum": lambda g, n: [g.add("Sum", *(g.input(4, 8) for _ in range(n)))],
    "split": split,
    "split-concat": lambda g, n: [g.add("Concat", *reversed(split(g, n)), axis=1)],
    "views": chain(lambda g, x, _: g.shuffle(x)),
    "pads-slices": chain(lambda g, x, first: g.add("Add", g.shuffle(g.shift(x)), first)),
    "views-elementwise": chain(lambda g, x, first: g.add("Add", g.shuffle(x), first)),
    "diamonds": chain(lambda g, x, _: g.add("Mean", g.shuffle(x), g.shift(x), x)),
}


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(tool: str, build: Build, size: int, as_text: bool) -> tuple[float, str]:
    """The seconds that checking it takes, and its kernels."""
    with tempfile.TemporaryDirectory() as folder:
        graph, model = Graph(), Path(folder, "model.onnx")
        graph.save(build(graph, size), model)
        if as_text:
            text = subprocess.check_output([tool, model, "--emit", "graph"])
            model = model.with_suffix(".mlir")
            model.write_bytes(text)
        flags = ["--counts", "--device=cpu", "--threads=1", f"--cache-dir={folder}"]
        start = processor_seconds()
        subprocess.run(
            [tool, model, *flags, f"--json={folder}/out.json"],
            check=True,
            stdout=subprocess.DEVNULL,
        )
        seconds = processor_seconds() - start
        kernels = json.loads(Path(folder, "out.json").read_text())["kernels"]
    return seconds, f"{sum(kernel['count'] for kernel in kernels)}, {len(kernels)} distinct"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="*", default=list(GRAPHS), help=", ".join(GRAPHS))
    parser.add_argument("--tool", default=DEFAULT_TOOL)
    parser.add_argument("--sizes", type=int, nargs=2, default=[250, 1000])
    parser.add_argument("--text", action="store_true", help="read each graph as uop text")
    options = parser.parse_args()
    small, large = options.sizes
    print(f"| graph | kernels at {large} | time at {small} | at {large} | ratio |")
    print("| --- " * 5 + "|")
    is_linear = True
    for name in options.graphs:
        before, _ = measure(options.tool, GRAPHS[name], small, options.text)
        after, kernels = measure(options.tool, GRAPHS[name], large, options.text)
        row = f"{name} | {kernels} | {before:.1f} s | {after:.1f} s | {after / before:.1f}×"
        print(f"| {row} |", flush=True)
        is_linear &= after / before <= 2 * large / small
    return 0 if is_linear else 1


if __name__ == "__main__":
    sys.exit(main())
