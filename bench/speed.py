#!/usr/bin/env python3
"""Times the generated kernels beside ONNX Runtime, in one run on the CPU.

Both run the same ONNX file on every core, and both times are of whole passes by
the wall clock. Rounds alternate between the two, so that drift hits both. A ratio
is the median over the rounds. Needs bench/requirements.txt.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import onnxruntime
from speed_cases import SUITES, Case
from tool import DEFAULT_TOOL

PEER_SECONDS = 0.5


def time_peer(path: Path) -> float:
    """The median seconds of a pass. The session ends, so that its threads stop spinning."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = len(os.sched_getaffinity(0))
    options.log_severity_level = 3
    peer = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    random = np.random.default_rng(0)
    feeds = {
        given.name: random.standard_normal(given.shape, np.float32)
        if given.type == "tensor(float)"
        else random.integers(0, 1000, given.shape)
        for given in peer.get_inputs()
    }
    peer.run(None, feeds)
    seconds: list[float] = []
    while sum(seconds) < PEER_SECONDS:
        start = time.perf_counter()
        peer.run(None, feeds)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def time_ours(command: list[str]) -> float:
    """The seconds of a pass with the candidate's kernels."""
    options = ["--device", "cpu", "--warmup", "0", "--number", "1", "--json", "-"]
    summary = json.loads(subprocess.check_output([*command, *options]))["summary"]
    return float(summary["candidate"]["model_run_ns"]) / 1e9


def compare(case: Case, args: argparse.Namespace) -> dict[str, float]:
    """Prints and returns the ratio of each way in which we run `case`."""
    path = args.folder / f"{case.name}.onnx"
    if not path.exists():
        case.write(path)
    ways = {"file": [str(path)]}
    if case.builtin:
        ways["built in"] = list(case.builtin)
    if case.builtin and args.tuning_cache:
        ways["tuned"] = [*case.builtin, "--tuned", "--tuning-cache", args.tuning_cache]
    peer: list[float] = []
    ratios: dict[str, list[float]] = {way: [] for way in ways}
    for _ in range(args.rounds):
        peer.append(time_peer(path))
        for way, model in ways.items():
            ratios[way].append(time_ours([args.tool, "kernels", *model]) / peer[-1])
    medians = {way: statistics.median(rounds) for way, rounds in ratios.items()}
    figures = ", ".join(f"{way} {ratio:.2f}x" for way, ratio in medians.items())
    print(f"{case.name:20} {statistics.median(peer) * 1e3:9.3f} ms  {figures}", flush=True)
    return medians


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", default=DEFAULT_TOOL)
    parser.add_argument("--only", nargs="+", default=list(SUITES), help="suites or cases")
    parser.add_argument("--folder", type=Path, help="keeps the ONNX files for the next run")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--tuning-cache", help="also time the built-in models as tuned there")
    args = parser.parse_args()
    print(f"ONNX Runtime {onnxruntime.__version__}: its time, and ours over that")
    with tempfile.TemporaryDirectory() as scratch:
        args.folder = args.folder or Path(scratch)
        args.folder.mkdir(parents=True, exist_ok=True)
        for suite, cases in SUITES.items():
            chosen = [case for case in cases if {suite, case.name} & set(args.only)]
            if ratios := [compare(case, args)["file"] for case in chosen]:
                mean = statistics.geometric_mean(ratios)
                print(f"{suite}: {mean:.2f}x in the geometric mean, and {max(ratios):.2f}x at most")


if __name__ == "__main__":
    main()
