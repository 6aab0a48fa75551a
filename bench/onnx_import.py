#!/usr/bin/env python3
"""Holds the ONNX importer against ONNX Runtime, on models that others exported.

For all-MiniLM-L6-v2 and a ResNet50 that PyTorch exports, prints how far each
arm is from ONNX Runtime. For those and the light models of the onnx package,
prints the time and memory that importing and scheduling take.
Needs bench/requirements.txt.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from huggingface_hub import hf_hub_download
from peers import Feeds, check_arms
from tool import DEFAULT_TOOL


def export_resnet50(path: str) -> None:
    # A process of its own keeps PyTorch's threads and memory out of the measurements.
    script = (
        "import sys, timm, torch\n"
        "model = timm.create_model('resnet50.a1_in1k', pretrained=True).eval()\n"
        "example = (torch.zeros(2, 3, 224, 224),)\n"
        "torch.onnx.export(model, example, sys.argv[1], input_names=['image'])"
    )
    subprocess.run([sys.executable, "-c", script, path], check=True, capture_output=True)


def weight_bytes(path: str) -> int:
    return sum(len(tensor.raw_data) for tensor in onnx.load(path).graph.initializer)


def time_import(tool: str, path: str, options: list[str]) -> tuple[float, int]:
    """The seconds that importing and scheduling take, and the peak bytes of the process."""
    command = ["time", "--format=%M", tool, path, "--counts", "--no-verify", "--json", "-"]
    result = subprocess.run([*command, *options], check=True, capture_output=True)
    return json.loads(result.stdout)["summary"]["seconds"]["schedule"], int(result.stderr) * 1024


def time_open(path: str) -> float:
    start = time.perf_counter()
    onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    return time.perf_counter() - start


def report_import(tool: str, path: str, *options: str) -> None:
    rounds = [(*time_import(tool, path, list(options)), time_open(path)) for _ in range(3)]
    ours, peak, theirs = map(statistics.median, zip(*rounds, strict=True))
    allowed = 2 * weight_bytes(path) + 300e6
    print(
        f"{Path(path).name}: {ours * 1e3:.0f} ms, {ours / theirs:.2f}x ONNX Runtime's; "
        f"{peak / 1e6:.0f} MB, {peak / allowed:.2f}x (twice the weights + 300 MB)"
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", default=DEFAULT_TOOL)
    tool = parser.parse_args().tool
    onnxruntime.set_default_logger_severity(3)
    rng = np.random.default_rng(0)
    text: Feeds = {
        "input_ids": rng.integers(0, 30522, (2, 64)),
        "attention_mask": (np.arange(64) < [[64], [40]]).astype(np.int64),
        "token_type_ids": rng.integers(0, 2, (2, 64)),
    }
    image: Feeds = {"image": rng.standard_normal((2, 3, 224, 224), dtype=np.float32)}

    with tempfile.TemporaryDirectory() as folder:
        minilm = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
        resnet = os.path.join(folder, "resnet50.onnx")
        export_resnet50(resnet)
        agrees = True
        for name, path, feeds in [("all-MiniLM-L6-v2", minilm, text), ("ResNet50", resnet, image)]:
            print(name)
            expected = onnxruntime.InferenceSession(path).run(None, feeds)[0]
            agrees &= check_arms([tool, "run", path], feeds, expected)
        report_import(tool, minilm, "--batch", "2", "--dim", "sequence_length=64")
        report_import(tool, resnet)
    for light in sorted(Path(onnx.__path__[0], "backend/test/data/light").glob("*.onnx")):
        report_import(tool, str(light))
    return 0 if agrees else 1


if __name__ == "__main__":
    sys.exit(main())
