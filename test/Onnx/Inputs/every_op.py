"""Every op that the importer claims, against ONNX Runtime, in one float type.

The cases are in the files named ops_*.py, and `op_cases.py` says how to write one. Each runs on
ordinary, large and small values. ONNX Runtime lacks many 16-bit kernels, so for f16 it runs the
same numbers in f32, and its answer is rounded.
"""

import importlib
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
from onnx.reference import ReferenceEvaluator
from op_cases import CASES, Draw

from models import run_ours, run_peer

dtype, arm, only = np.dtype(sys.argv[1]), sys.argv[2], sys.argv[3:]
for path in sorted(Path(__file__).parent.glob("ops_*.py")):
    importlib.import_module(path.stem)

# The squares of the large values overflow f16, and those of the small ones underflow it.
MAGNITUDES = (1, 400, 1e-4)


def build(case, graph, magnitude):
    graph.start(case.name, magnitude)
    outputs = case.build(graph)
    return [outputs] if isinstance(outputs, str) else list(outputs)


def answer(case, magnitude):
    graph = Draw(case.opset, np.float32, rounded_to=dtype)
    model = graph.model(*build(case, graph, magnitude))
    if case.by_reference:
        return ReferenceEvaluator(model).run(None, graph.feeds)
    return run_peer(model.SerializeToString(), graph.feeds)


def compare(case, ours, theirs):
    """Each element must be right to its rounding, give or take a share of the largest."""
    if theirs.dtype.kind != "f":
        np.testing.assert_array_equal(ours, theirs, strict=True)
        return
    largest = float(np.abs(theirs[np.isfinite(theirs)]).max(initial=0))
    limits = np.finfo(ours.dtype)
    slack = case.slack * max(largest, case.floor) + float(limits.smallest_subnormal)
    expected = theirs.astype(ours.dtype).astype(float)
    np.testing.assert_allclose(ours.astype(float), expected, limits.eps, slack, strict=True)
    assert case.has_own_types or ours.dtype == dtype, f"it gives {ours.dtype}"


np.seterr(all="ignore")
failures, covered = [], set()
chosen = [case for case in CASES if not only or case.name in only]
for opset in sorted({case.opset for case in chosen}):
    graph, checks = Draw(opset, dtype, rounded_to=dtype), []
    for case in (case for case in chosen if case.opset == opset):
        if case.only_f32 and dtype != np.float32:
            covered.add(case.name)
            continue
        for magnitude in MAGNITUDES:
            outputs = build(case, graph, magnitude)
            graph.outputs += outputs
            checks += [(case, magnitude, np.asarray(x)) for x in answer(case, magnitude)]
    if not checks:
        continue
    covered |= {f"{node.domain}.{node.op_type}".lstrip(".") for node in graph.nodes}
    graph.save("model.onnx")
    actual = run_ours("model.onnx", graph.feeds, "--arm", arm, "--device", "cpu")
    for ours, (case, magnitude, theirs) in zip(actual, checks, strict=True):
        try:
            compare(case, ours, theirs)
        except AssertionError as error:
            failures.append(f"{case.name}, on values near {magnitude}: {error}")

table = subprocess.check_output(["rewrite-bench", "models", "--onnx-ops"], text=True)
claimed = set(re.findall(r"^\| ([\w.]*[A-Z]\w*) \|", table, re.MULTILINE))
assert len(claimed) > 100
if missing := not only and claimed - covered:
    failures.append(f"these ops have no case: {', '.join(sorted(missing))}")
sys.exit("\n".join(failures) or 0)
