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

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from resnet_onnx import resnet50
from safetensors.numpy import load_file

BATCH = 64
LOGIT_TOLERANCE = 1e-4


def open_peer(weights: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = len(os.sched_getaffinity(0))
    model = resnet50(load_file(weights), BATCH)
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def run_arm(tool: str, weights: str, image: NDArray[np.float32], arm: str) -> NDArray[np.float32]:
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/image.npy", image)
        command = [tool, "run", "resnet50", "--device", "cpu", "--weights", weights, "--arm", arm]
        command += ["--input", f"image={folder}/image.npy", "--output-dir", folder]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return np.asarray(np.load(f"{folder}/output_0.npy"))


def time_peer(peer: onnxruntime.InferenceSession, image: NDArray[np.float32]) -> float:
    start = time.perf_counter()
    peer.run(None, {"image": image})
    return time.perf_counter() - start


def time_command(tool: str) -> tuple[float, float]:
    """Seconds for the default command on a cold cache, and for the candidate's kernels."""
    with tempfile.TemporaryDirectory() as cache:
        command = [tool, "resnet50", "--device", "cpu", "--cache-dir", cache, "--json", "-"]
        start = time.perf_counter()
        output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
        elapsed = time.perf_counter() - start
    return elapsed, json.loads(output)["summary"]["candidate"]["model_run_ns"] / 1e9


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    default_tool = Path(__file__).resolve().parents[1] / "build/bin/rewrite-bench"
    parser.add_argument("--tool", default=str(default_tool))
    parser.add_argument("--weights", help="default: download timm/resnet50.a1_in1k")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    weights = args.weights or hf_hub_download("timm/resnet50.a1_in1k", "model.safetensors")

    peer = open_peer(weights)
    image = np.random.default_rng(0).standard_normal((BATCH, 3, 224, 224), dtype=np.float32)
    expected = peer.run(None, {"image": image})[0]
    agrees = True
    for arm in ("baseline", "candidate"):
        logits = run_arm(args.tool, weights, image, arm)
        distance = float(np.linalg.norm(logits - expected) / np.linalg.norm(expected))
        print(f"{arm} logits: {distance:.2e} from ONNX Runtime's, in relative L2")
        agrees &= distance <= LOGIT_TOLERANCE

    rounds = []
    for _ in range(args.rounds):
        peer_seconds = statistics.median(time_peer(peer, image) for _ in range(3))
        rounds.append((peer_seconds, *time_command(args.tool)))
    peer_seconds, command, kernels = map(statistics.median, zip(*rounds, strict=True))
    print(f"ONNX Runtime {onnxruntime.__version__}: {peer_seconds:.2f} s for {BATCH} images")
    print(f"candidate's kernels: {kernels:.2f} s, {kernels / peer_seconds:.2f}x")
    print(f"whole command: {command:.2f} s, {command / peer_seconds:.1f}x")
    return 0 if agrees else 1


if __name__ == "__main__":
    sys.exit(main())
