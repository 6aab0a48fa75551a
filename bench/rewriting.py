#!/usr/bin/env python3
"""Measures what rewriting costs on ResNet50: against the direct arm, under each driver,
against tinygrad, and with --against, against another build. Needs bench/requirements.txt.
"""

import argparse
import json
import subprocess
from importlib.metadata import version
from statistics import median
from typing import Any

from tool import DEFAULT_TOOL

Kernel = dict[str, Any]


def measure(tool: str, *options: str) -> list[Kernel]:
    command = [tool, "resnet50", "--no-verify", "--sampling-time", "5", "--json", "-", *options]
    kernels: list[Kernel] = json.loads(subprocess.check_output(command))["kernels"]
    return kernels


def describe_ratios(kernels: list[Kernel]) -> str:
    ratios = [k["ratio"] for k in kernels if k["name"].startswith("r_")]
    return f"{median(ratios):.2f} (at most {max(ratios):.2f})"


def compare_drivers(tool: str) -> None:
    print("Over the reductions, the median ratio of rewrite to direct:")
    for driver in ("sweep", "greedy"):
        views, whole = (
            describe_ratios(
                measure(tool, "--stage", stage, "--candidate", f"{arm}{{driver={driver}}}")
            )
            for stage, arm in [("views", "uop-views-rewrite"), ("all", "uop-graph-rewrite")]
        )
        print(f"  {driver}: {views} for the views, {whole} for the whole lowering")


def compare_builds(tool: str, other: str) -> None:
    print(f"This build over {other}:")
    for pipeline in ("uop-lower-direct", "uop-graph-rewrite"):
        kernels = measure(tool, "--against", other, "--candidate", pipeline)
        ratios = [k["ratio"] for k in kernels]
        grown = sum(k["candidate"]["ops"] > k["baseline"]["ops"] for k in kernels)
        print(
            f"  {pipeline}: {median(ratios):.2f} at the median and {max(ratios):.2f} at most; "
            f"{grown} kernels have more ops"
        )


def compare_tinygrad(tool: str) -> None:
    from tinygrad_peer import time_lowering

    kernels = measure(tool)
    theirs = [[time_lowering(k["ir"]) for _ in range(6)] for k in kernels]
    # Our samples come both before and after theirs, so that drift hits both.
    later = {k["key"]: k["candidate"]["lower_ns"] for k in measure(tool)}
    ours = [(k["candidate"]["lower_ns"] + later[k["key"]]) / 2e9 for k in kernels]
    print(f"The median kernel takes our candidate {median(ours) * 1e6:.0f} us.")
    for label, times in [
        ("the first time", [runs[0] for runs in theirs]),
        ("again, with results that it remembers", [median(runs[1:]) for runs in theirs]),
    ]:
        ratio = median(t / o for t, o in zip(times, ours, strict=True))
        print(
            f"  tinygrad {version('tinygrad')}, {label}: {median(times) * 1e3:.1f} ms, {ratio:.0f}x"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", default=DEFAULT_TOOL)
    parser.add_argument("--against", metavar="OLD_BINARY")
    parser.add_argument("--no-tinygrad", action="store_true", help="needs no packages then")
    args = parser.parse_args()
    compare_drivers(args.tool)
    if args.against:
        compare_builds(args.tool, args.against)
    if not args.no_tinygrad:
        compare_tinygrad(args.tool)


if __name__ == "__main__":
    main()
