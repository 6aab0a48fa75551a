"""The gradients of composed functions, where their pieces meet, against finite differences."""

import subprocess
from pathlib import Path

import numpy as np

from models import Graph


def log_softmax(x):
    return x - np.log(np.exp(x).sum())


FUNCTIONS = {
    "Asin": (np.arcsin, [0, -0.5, np.sqrt(0.5)]),
    "Acos": (np.arccos, [0, -0.5, np.sqrt(0.5)]),
    "Atan": (np.arctan, [0, 1, -1, 3]),
    "Asinh": (np.arcsinh, [0, 0.75, -2]),
    "Acosh": (np.arccosh, [1.25, 3]),
    "Atanh": (np.arctanh, [0, 1 / 3, -0.5]),
    "Sinh": (np.sinh, [0, -1]),
    "Expm1": (np.expm1, [0, -1]),
    "Log1p": (np.log1p, [0, 1, -0.5]),
    "Softplus": (lambda x: np.logaddexp(x, 0), [0, -1, 800]),
    "LogSoftmax": (log_softmax, [2, 2, 0]),
    "ReduceLogSumExp": (lambda x: np.log(np.exp(x).sum()), [1, 1, 1]),
}

g = Graph(opset=29)
for kind, (_, points) in FUNCTIONS.items():
    # The loss is half of a square, so a result of 0 would hide its slope.
    g.outputs.append(g.op("Add", g.op(kind, np.float64(points)), np.float64(3)))
names = [node.input[0] for node in g.nodes if node.op_type in FUNCTIONS]
g.save("model.onnx")
command = "rewrite-bench run model.onnx --backward --device cpu --output-dir gradients"
subprocess.run(command.split(), check=True, stdout=subprocess.DEVNULL)

for name, (kind, (function, points)) in zip(names, FUNCTIONS.items(), strict=True):
    steps = np.eye(len(points), dtype=np.longdouble) * 1e-6
    up, down = (
        np.array([np.square(function(points + step) + 3).sum() / 2 for step in sign * steps])
        for sign in (1, -1)
    )
    ours = np.load(Path("gradients") / f"{name}.grad.npy")
    np.testing.assert_allclose(ours, (up - down) / 2e-6, 1e-6, err_msg=kind)
