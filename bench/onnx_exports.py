#!/usr/bin/env python3
"""Opens ONNX files as people have them: downloaded, freshly exported, optimised and quantised.

Each model must rank and check with --require-check, and all of its outputs must agree with
ONNX Runtime's in both arms. The exports have small configurations and seeded weights.
Needs bench/requirements.txt.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray
from onnx_zoo import MODELS, Feeds, Model
from tool import DEFAULT_TOOL


def make(model: Model, path: Path) -> Feeds:
    """Writes the model and its inputs, unless an earlier run has."""
    inputs = path.with_suffix(".npz")
    if not inputs.exists():
        feeds: dict[str, Any] = model.write(path)
        np.savez(inputs, **feeds)
    return dict(np.load(inputs))


def run_peer(path: Path, feeds: Feeds) -> list[NDArray[Any]]:
    options = onnxruntime.SessionOptions()
    # Each thread would quantise its share of an LSTM's batch with a scale of its own.
    options.intra_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return list(onnxruntime.InferenceSession(path, options).run(None, feeds))


def call(command: list[str]) -> str:
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        complaints = [line for line in result.stdout.splitlines() if "check=match" not in line]
        raise RuntimeError(
            "\n".join([f"exit code {result.returncode}", *complaints, result.stderr])
        )
    return result.stdout


def count_checked_kernels(tool: str, path: Path, feeds: Feeds) -> str:
    """Ranks the model and checks it, on seeded inputs."""
    dimensions = {
        f"--dim={axis.dim_param}={extent}"
        for given in onnx.load(path, load_external_data=False).graph.input
        for axis, extent in zip(
            given.type.tensor_type.shape.dim, feeds[given.name].shape, strict=True
        )
        if axis.dim_param
    }
    counts = call([tool, str(path), "--device=cpu", "--counts", "--require-check", *dimensions])
    return counts.splitlines()[-1].split()[1].removeprefix("kernels=")


def distance_from_peer(tool: str, path: Path, feeds: Feeds, arms: list[str]) -> float:
    """The largest relative L2 error of any output, in any of the arms."""
    expected, errors = run_peer(path, feeds), []
    with tempfile.TemporaryDirectory() as folder:
        command = [tool, "run", str(path), "--device=cpu", f"--output-dir={folder}"]
        for index, (name, array) in enumerate(feeds.items()):
            np.save(f"{folder}/{index}.npy", array)
            command += ["--input", f"{name}={folder}/{index}.npy"]
        for arm in arms:
            call([*command, f"--arm={arm}"])
            for index, theirs in enumerate(expected):
                error = np.load(f"{folder}/output_{index}.npy") - theirs.astype(float)
                errors.append(np.linalg.norm(error) / (np.linalg.norm(theirs.astype(float)) or 1))
    return float(np.max(errors))


def cut_at_quantizers(path: Path, feeds: Feeds) -> tuple[Path, Feeds] | None:
    """A copy in which each quantiser reads the peer's floats, and ours are outputs instead.

    One value that rounds the other way moves by a whole step, and changes the rounding of many
    that follow. The copy shows the error of each stretch between quantisers without that.
    """
    model, cut = onnx.load(path), path.with_suffix(".cut.onnx")
    computed = {name for node in model.graph.node for name in node.output}
    quantizers = [
        node
        for node in model.graph.node
        if node.op_type.startswith(("Quantize", "DynamicQuantize")) and node.input[0] in computed
    ]
    names = list(dict.fromkeys(node.input[0] for node in quantizers))
    if not names:
        return None
    model.graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, names))
    onnx.save(model, cut)
    given = dict(
        zip((f"{x}.peer" for x in names), run_peer(cut, feeds)[-len(names) :], strict=True)
    )
    for node in quantizers:
        node.input[0] += ".peer"
    for name, array in given.items():
        info = onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, array.shape)
        model.graph.input.append(info)
    onnx.save(model, cut)
    return cut, feeds | given


def examine(tool: str, name: str, folder: Path, arms: list[str]) -> bool:
    model, path = MODELS[name], folder / f"{name}.onnx"
    feeds = make(model, path)
    kernels = count_checked_kernels(tool, path, feeds)
    error = distance_from_peer(tool, path, feeds, arms)
    line = f"{name}: {kernels} kernels check; {error:.1e} from ONNX Runtime"
    if cut := cut_at_quantizers(path, feeds):
        error = distance_from_peer(tool, *cut, arms)
        line += f", and {error:.1e} between quantisers"
    print(line if error <= model.tolerance else f"{line}, which is too far", flush=True)
    return error <= model.tolerance


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="models that it already has are kept")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(MODELS)}")
    parser.add_argument("--tool", default=DEFAULT_TOOL)
    parser.add_argument("--arm", action="append", choices=["baseline", "candidate"])
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    onnxruntime.set_default_logger_severity(3)

    passed = True
    for name in args.names or MODELS:
        try:
            passed &= examine(args.tool, name, args.folder, args.arm or ["baseline", "candidate"])
        except RuntimeError as failure:
            print(f"{name}: {failure}", flush=True)
            passed = False
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
