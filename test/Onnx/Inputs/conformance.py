"""ONNX's own test cases, in both arms. None may be wrong, and each refusal must name its cause.

`conformance.py node [PATTERN]` has the onnx package generate its node tests, and
`conformance.py FOLDER` reads a suite of stored ones.
"""

import re
import shutil
import subprocess
import sys
import warnings
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper
from onnx.backend.test.case.node import collect_testcases
from onnx.backend.test.runner import Runner

# What the importer does not claim. Any other refusal fails the test, unless the onnx package is
# newer than this list.
REVIEWED_VERSION = "1.24."
LIMITS = (
    "these ops are not supported",
    r"the element type \w+ is not supported",
    "only tensors are supported",
    r"\(Dropout .* training mode is not supported",
    r"\(BitCast .* the bits of a float are not supported",
)
# These stored answers have more rounding error of their own than their tolerance allows. The
# first has 1.9e-7 for an exact 0, and the second took each step of its softmax in f16.
NOISY_ANSWERS = {
    "test_dft_inverse": {"atol": 2e-7},
    "test_dft_inverse_opset19": {"atol": 2e-7},
    "test_attention_4d_causal_fp16_expanded": {"rtol": 2e-3},
}
LEAST_PASSING = {"node": 1400, "pytorch-converted": 81, "pytorch-operator": 30}


@dataclass
class Case:
    name: str
    model: onnx.ModelProto
    inputs: list
    outputs: list
    rtol: float = 1e-3
    atol: float = 1e-7

    @property
    def path(self):
        return f"cases/{self.name}.onnx"


def generated():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        tests = collect_testcases(None)
    cases = [Case(t.name, t.model, *t.data_sets[0], t.rtol, t.atol) for t in tests]
    return [replace(case, **NOISY_ANSWERS.get(case.name, {})) for case in cases]


def stored(suite):
    def tensors(folder, kind):
        paths = folder.glob(f"test_data_set_0/{kind}_*.pb")
        return [onnx.load_tensor(path) for path in sorted(paths, key=lambda p: (len(p.name), p))]

    return [
        Case(f.name, onnx.load(f / "model.onnx"), tensors(f, "input"), tensors(f, "output"))
        for f in sorted(suite.iterdir())
    ]


def save(case):
    """Writes the model and its inputs, and returns NAME=FILE for each of those."""
    onnx.save(case.model, case.path)
    bindings = []
    for index, (info, value) in enumerate(zip(case.model.graph.input, case.inputs, strict=False)):
        if isinstance(value, np.ndarray | np.generic):
            value = numpy_helper.from_array(np.asarray(value))
        if isinstance(value, onnx.TensorProto):
            onnx.save_tensor(value, f"{case.path}.{index}.pb")
            bindings.append(f"{info.name}={case.path}.{index}.pb")
    return bindings


def compare(case, pattern):
    """With the tolerances of ONNX's own runner."""
    for index, expected in enumerate(case.outputs):
        if isinstance(expected, onnx.TensorProto):
            expected = numpy_helper.to_array(expected)
        actual = np.load(pattern.format(index))
        # A .npy file holds a bf16 as an f32.
        if expected.dtype.name == "bfloat16":
            np.testing.assert_array_equal(actual.astype(expected.dtype).astype(np.float32), actual)
            actual = actual.astype(expected.dtype)
        Runner.assert_similar_outputs([np.asarray(expected)], [actual], case.rtol, case.atol)


def judge(case, bindings, uses_command_line):
    if (refusal := Path(f"{case.path}.refused")).exists():
        reason = refusal.read_text()
        assert re.search("(, in|node|input|tensor) '|it has opset", reason), reason
        if suite == "node" and onnx.__version__.startswith(REVIEWED_VERSION):
            assert re.search("|".join(LIMITS), reason), reason
        return "refused"
    for arm in (0, 1):
        compare(case, f"{case.path}.{arm}.{{}}.npy")
    if uses_command_line:
        shutil.rmtree("out", ignore_errors=True)
        command = ["rewrite-bench", "run", case.path, "--device", "cpu", "--output-dir", "out"]
        command += [f"--input={binding}" for binding in bindings]
        result = subprocess.run(command, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        compare(case, "out/output_{}.npy")
    return "passed"


suite, only = Path(sys.argv[1]).name, sys.argv[2:]
cases = generated() if suite == "node" else stored(Path(sys.argv[1]))
cases = [case for case in cases if not only or re.search(only[0], case.name)]
shutil.rmtree("cases", ignore_errors=True)
Path("cases").mkdir()
bindings = {case.name: save(case) for case in cases}
lines = ["\t".join([case.path, *bindings[case.name]]) for case in cases]
subprocess.run(["run-onnx-models"], input="\n".join(lines), text=True, check=True)

counts = Counter()
for number, case in enumerate(cases):
    try:
        counts[judge(case, bindings[case.name], uses_command_line=number % 100 == 0)] += 1
    except AssertionError as error:
        print(f"{case.name}: {error}")
        counts["failed"] += 1
print(f"{suite}, of {len(cases)} cases: {dict(counts)}")
sys.exit(counts["failed"] > 0 or (not only and counts["passed"] < LEAST_PASSING[suite]))
