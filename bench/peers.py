#!/usr/bin/env python3
"""Holds rewrite-bench against ONNX Runtime on ResNet50, in one run on the CPU.

Prints how far each arm's logits are from ONNX Runtime's, then the ratios of the
kernels' time and the whole command's time to ONNX Runtime's. Rounds alternate
between the two, so that drift hits both. Needs bench/requirements.txt.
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
from typing import Any

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from resnet_onnx import resnet50
from safetensors.numpy import load_file

BATCH = 64
TOLERANCE = 1e-4
DEFAULT_TOOL = str(Path(__file__).resolve().parents[1] / "build/bin/rewrite-bench")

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


def time_command(tool: str, options: list[str]) -> tuple[float, float]:
    """Seconds for the default command on a cold cache, and for the candidate's kernels."""
    with tempfile.TemporaryDirectory() as cache:
        command = [tool, "resnet50", "--device", "cpu", "--cache-dir", cache, "--json", "-"]
        start = time.perf_counter()
        output = subprocess.check_output([*command, *options])
        elapsed = time.perf_counter() - start
    return elapsed, json.loads(output)["summary"]["candidate"]["model_run_ns"] / 1e9


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", default=DEFAULT_TOOL)
    parser.add_argument("--weights", help="default: download timm/resnet50.a1_in1k")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--tuning-cache", help="also time the kernels that `tune` left there")
    args = parser.parse_args()
    weights = args.weights or hf_hub_download("timm/resnet50.a1_in1k", "model.safetensors")

    peer = open_peer(weights)
    image = np.random.default_rng(0).standard_normal((BATCH, 3, 224, 224), dtype=np.float32)
    expected = peer.run(None, {"image": image})[0]
    agrees = check_arms(
        [args.tool, "run", "resnet50", "--weights", weights], {"image": image}, expected
    )

    variants: dict[str, list[str]] = {"default": []}
    if args.tuning_cache:
        variants["tuned"] = ["--tuned", "--tuning-cache", args.tuning_cache]
    peer_times = []
    ratios: dict[str, list[tuple[float, ...]]] = {name: [] for name in variants}
    for _ in range(args.rounds):
        for name, options in variants.items():
            peer_times.append(statistics.median(time_peer(peer, image) for _ in range(3)))
            ratios[name].append(tuple(t / peer_times[-1] for t in time_command(args.tool, options)))
    print(f"ONNX Runtime {onnxruntime.__version__}: {statistics.median(peer_times):.2f} s a batch")
    for name, rounds in ratios.items():
        command, kernels = map(statistics.median, zip(*rounds, strict=True))
        print(f"{name} actions: candidate's kernels {kernels:.2f}x, whole command {command:.1f}x")
    return 0 if agrees else 1


if __name__ == "__main__":
    sys.exit(main())
