#!/usr/bin/env python3
"""Holds rewrite-bench against ONNX Runtime on ResNet50, in one run on the CPU.

Prints how far each arm's logits are from ONNX Runtime's, then the ratio of the
whole command's time to ONNX Runtime's. Rounds alternate between the two, so that
drift hits both. bench/speed.py times the kernels. Needs bench/requirements.txt.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from typing import Any

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from resnet_onnx import resnet50
from safetensors.numpy import load_file
from tool import DEFAULT_TOOL

BATCH = 64
TOLERANCE = 1e-4

Feeds = dict[str, NDArray[Any]]


def open_peer(weights: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = len(os.sched_getaffinity(0))
    model = resnet50(load_file(weights), BATCH)
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def check_arms(command: list[str], feeds: Feeds, expected: NDArray[np.float32]) -> bool:
    """Whether the first output of `rewrite-bench run` is near `expected` in both arms."""
    distances = []
    with tempfile.TemporaryDirectory() as folder:
        command = [*command, "--device", "cpu", "--output-dir", folder]
        for name, array in feeds.items():
            np.save(f"{folder}/{name}.npy", array)
            command += ["--input", f"{name}={folder}/{name}.npy"]
        for arm in ("baseline", "candidate"):
            subprocess.run([*command, "--arm", arm], check=True, stdout=subprocess.DEVNULL)
            error = np.load(f"{folder}/output_0.npy") - expected
            distances.append(float(np.linalg.norm(error) / np.linalg.norm(expected)))
            print(f"{arm}: {distances[-1]:.2e} from ONNX Runtime's output, in relative L2")
    return all(distance <= TOLERANCE for distance in distances)


def time_peer(peer: onnxruntime.InferenceSession, image: NDArray[np.float32]) -> float:
    start = time.perf_counter()
    peer.run(None, {"image": image})
    return time.perf_counter() - start


def time_command(tool: str) -> float:
    """Seconds for the default command on a cold cache."""
    with tempfile.TemporaryDirectory() as cache:
        start = time.perf_counter()
        subprocess.check_output([tool, "resnet50", "--device", "cpu", "--cache-dir", cache])
        return time.perf_counter() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", default=DEFAULT_TOOL)
    parser.add_argument("--weights", help="default: download timm/resnet50.a1_in1k")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    weights = args.weights or hf_hub_download("timm/resnet50.a1_in1k", "model.safetensors")

    peer = open_peer(weights)
    image = np.random.default_rng(0).standard_normal((BATCH, 3, 224, 224), dtype=np.float32)
    expected = peer.run(None, {"image": image})[0]
    agrees = check_arms(
        [args.tool, "run", "resnet50", "--weights", weights], {"image": image}, expected
    )

    ratios = []
    for _ in range(args.rounds):
        seconds = statistics.median(time_peer(peer, image) for _ in range(3))
        ratios.append(time_command(args.tool) / seconds)
    print(f"the whole command takes {statistics.median(ratios):.1f}x ONNX Runtime's time")
    return 0 if agrees else 1


if __name__ == "__main__":
    sys.exit(main())
