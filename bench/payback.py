#!/usr/bin/env python3
"""Measures the pay-back of the manual's examples, and how far the CPU's clock can be trusted.

Run it on an idle machine, after `tools/dev build`.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any

from tool import DEFAULT_TOOL

ROOT = Path(__file__).resolve().parents[1]
EXAMPLES = ROOT / "docs/examples"
GENERALIZE = "linalg-generalize-named-ops"
TILING = [str(EXAMPLES / "matmul.mlir"), "--candidate", "transform-interpreter"]
FUSION = [str(EXAMPLES / "elementwise.mlir"), "--baseline", GENERALIZE]
FUSION += ["--candidate", f"{GENERALIZE},linalg-fuse-elementwise-ops"]

Kernel = dict[str, Any]


def measure(tool: str, *arguments: str) -> Kernel:
    command = [tool, *arguments, "--device", "cpu", "--json", "-"]
    report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    kernel: Kernel = report["kernels"][0]
    return kernel


def time_arms(tool: str, example: list[str], *options: str) -> Kernel:
    return measure(tool, *example, "--time-kernels", "--sampling-time", "0.5", *options)


def describe(kernel: Kernel) -> None:
    baseline, candidate, run = kernel["baseline"], kernel["candidate"], kernel["run"]
    for title, key in ("lowering", "lower_ns"), ("codegen", "codegen_ns"), ("a call", "run_ns"):
        print(f"  {title}: {baseline[key] / 1e3:,.1f} -> {candidate[key] / 1e3:,.1f} us")
    low, high = run["ratio_ci"]
    print(f"  speed-up: {1 / run['ratio']:.2f} [{1 / high:.2f}, {1 / low:.2f}]")
    print("  pays back: {status} {launches} {launches_ci}".format(**run["payback"]))


def matmul(tool: str) -> None:
    describe(time_arms(tool, TILING, "--require-check"))


def fusion(tool: str) -> None:
    describe(time_arms(tool, FUSION, "--require-check"))


def intervals(tool: str) -> None:
    """A matmul so small that it takes many launches, ten times."""
    with tempfile.TemporaryDirectory() as folder:
        small = Path(folder) / "small.mlir"
        small.write_text(Path(TILING[0]).read_text().replace("256", "32"))
        runs = [time_arms(tool, [str(small), *TILING[1:]], "--no-verify") for _ in range(10)]
    paybacks = [run["run"]["payback"] for run in runs]
    middle = median(one["launches"] for one in paybacks)
    ends = [one["launches_ci"] for one in paybacks]
    width = median((high - low) / 2 / middle for low, high in ends)
    held = sum(low <= middle <= high for low, high in ends)
    print(f"  {middle:,.0f} launches in the median, with intervals of {width:.1%} either way")
    print(f"  intervals that hold that median: {held} of 10")


@contextmanager
def busy_machine() -> Iterator[None]:
    """Two spinning processes for each core."""
    count = 2 * len(os.sched_getaffinity(0))
    spinners = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(count)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def busy_clock(tool: str) -> None:
    def launch(arguments: list[str]) -> tuple[float, float]:
        start = time.monotonic()
        kernel = measure(
            tool, "kernels", *arguments, "--no-verify", "--warmup", "3", "--reps", "20"
        )
        return kernel["candidate"]["run"]["median_ns"], time.monotonic() - start

    subjects = {
        "a uop matmul on 1 thread": ["matmul", "--threads", "1"],
        "a uop matmul on every core": ["matmul"],
        "a linalg matmul": [str(EXAMPLES / "matmul.mlir")],
    }
    for name, arguments in subjects.items():
        launch(arguments)
        ratios = []
        for _ in range(3):
            quiet = launch(arguments)
            with busy_machine():
                busy = launch(arguments)
            ratios.append((busy[0] / quiet[0], busy[1] / quiet[1]))
        reported, wall = map(median, zip(*ratios, strict=True))
        print(f"  {name}, busy over idle: {reported:.2f}, and the command's wall time {wall:.2f}")


def main() -> None:
    experiments = {
        "matmul": matmul,
        "fusion": fusion,
        "intervals": intervals,
        "busy-clock": busy_clock,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", default=DEFAULT_TOOL)
    parser.add_argument("--only", choices=experiments)
    options = parser.parse_args()
    for name in [options.only] if options.only else experiments:
        print(name, flush=True)
        experiments[name](options.tool)


if __name__ == "__main__":
    main()
