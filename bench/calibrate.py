#!/usr/bin/env python3
"""Measures how far rewrite-bench's own timings can be trusted on this machine.

Each experiment repeats a command on ResNet50 whose true answer is known.
Run it on an idle machine, after `tools/dev build`.
"""

import argparse
import json
import subprocess
from collections.abc import Callable
from pathlib import Path
from statistics import mean, median, stdev
from typing import Any

BUILD = Path(__file__).resolve().parents[1] / "build"
TOOL = str(BUILD / "bin/rewrite-bench")
FAULTS = ["--load-pass-plugin", str(BUILD / "lib/libFaultPasses.so")]

Report = dict[str, Any]


def measure(seed: int, *options: str) -> Report:
    command = [TOOL, "resnet50", "--no-verify", "--seed", str(seed), "--json", "-", *options]
    report: Report = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)
    return report


def raises_alarm(report: Report) -> bool:
    return any(kernel["verdict"] in ("slower", "faster") for kernel in report["kernels"])


def same_arms() -> None:
    reports = [measure(seed, "--baseline", "uop-graph-rewrite") for seed in range(10)]
    furthest = max(abs(k["pct_change"]) for report in reports for k in report["kernels"])
    print(
        f"  runs with any kernel called slower or faster: {sum(map(raises_alarm, reports))} of 10"
    )
    print(f"  largest change of any kernel in any run: {furthest:.2f}%")


def repeatability() -> None:
    runs: dict[str, list[Report]] = {}
    for seed in range(10):
        for kernel in measure(seed)["kernels"]:
            runs.setdefault(kernel["key"], []).append(kernel)
    spreads, widths, covered = [], [], []
    for kernels in runs.values():
        ratios = [kernel["ratio"] for kernel in kernels]
        spreads.append(stdev(ratios) / mean(ratios))
        for kernel in kernels:
            low, high = kernel["ratio_ci"]
            widths.append((high - low) / 2 / kernel["ratio"])
            covered.append(low <= median(ratios) <= high)
    print(f"  the median kernel's ratio varies by {median(spreads):.2%} over 10 runs")
    print(f"  the median interval is +-{median(widths):.2%}")
    print(f"  intervals that contain the ten-run median: {mean(covered):.1%}")


def known_cost() -> None:
    report = measure(0, *FAULTS, "--candidate", "uop-lower-direct,test-fault{spin=20}")
    added = [
        (k["candidate"]["lower_ns"] - k["baseline"]["lower_ns"]) / 1e3 for k in report["kernels"]
    ]
    print(f"  a 20 us spin adds {median(added):.1f} us ({min(added):.1f} to {max(added):.1f})")


EXPERIMENTS: dict[str, Callable[[], None]] = {
    "same-arms": same_arms,
    "repeatability": repeatability,
    "known-cost": known_cost,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=EXPERIMENTS)
    for name in parser.parse_args().only or EXPERIMENTS:
        print(name, flush=True)
        EXPERIMENTS[name]()


if __name__ == "__main__":
    main()
