#!/usr/bin/env python3
"""Measures how far the timings of *-opt programs can be trusted on this machine.

Each experiment runs on 20 seeded kernels of 10 to 200 ops, with the default options.
Run it on an idle machine, after `tools/dev build`.
"""

import argparse
import json
import random
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

from tool import BUILD, DEFAULT_TOOL

RUNS = 10

Report = dict[str, Any]


def write_kernels(path: Path, ops: dict[str, int]) -> Path:
    """Each kernel is a chain of `ops`, which maps a name to its number of operands."""
    dice = random.Random(0)
    lines = []
    for kernel in range(20):
        lines += [f"func.func @k{kernel}(%a: i32, %b: i32) -> i32 {{"]
        lines += [f"%c{value} = arith.constant {value} : i32" for value in range(3)]
        values = ["%c0", "%c1", "%c2", "%a", "%b"]
        for number in range(10 * (kernel + 1)):
            name = dice.choice(list(ops))
            operands = [values[-1], dice.choice(values[:5])][: ops[name]]
            values.append(f"%{number}")
            lines.append(f"{values[-1]} = {name} {', '.join(operands)} : i32")
        lines += [f"return {values[-1]} : i32", "}"]
    path.write_text("\n".join(lines))
    return path


def upstream_kernels(folder: Path) -> Path:
    names = ["arith.addi", "arith.subi", "arith.muli", "arith.xori"]
    return write_kernels(folder / "arith.mlir", dict.fromkeys(names, 2))


def measure(model: Path, seed: int, *options: str) -> Report:
    command = [DEFAULT_TOOL, str(model), "--seed", str(seed), "--json", "-", *options]
    report: Report = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)
    return report


def count_verdicts(report: Report, *verdicts: str) -> int:
    return sum(kernel["verdict"] in verdicts for kernel in report["kernels"])


def print_slowest(reports: list[Report]) -> None:
    print(f"  the slowest run takes {max(r['summary']['seconds']['total'] for r in reports):.0f} s")


def same_arms(folder: Path, opt: str) -> None:
    model = upstream_kernels(folder)
    arms = ["--baseline-opt", opt, "--candidate-opt", opt]
    reports = [measure(model, seed, *arms) for seed in range(RUNS)]
    alarms = sum(count_verdicts(report, "slower", "faster") > 0 for report in reports)
    print(f"  runs with any kernel called slower or faster: {alarms} of {RUNS}")
    widths = [(k["ratio_ci"][1] - k["ratio_ci"][0]) / 2 for r in reports for k in r["kernels"]]
    print(f"  the median interval is +-{median(widths):.1%}")
    print_slowest(reports)


def planted(folder: Path, _: str) -> None:
    model = write_kernels(folder / "foo.mlir", {"foo.add": 2, "foo.mul": 2, "foo.neg": 1})
    for name, flags in ("usual", ""), ("slow", "--fault=slow"):
        (folder / name).write_text(f'#!/bin/sh\nexec "{BUILD}/bin/foo-opt" {flags} "$@"\n')
        (folder / name).chmod(0o755)
    arms = ["--baseline-opt", str(folder / "usual"), "--candidate-opt", str(folder / "slow")]
    passes = ["--candidate", "foo-simplify", "--lower-with", "foo-to-arith"]
    reports = [measure(model, seed, *arms, *passes) for seed in range(RUNS)]
    slower = [count_verdicts(report, "slower") for report in reports]
    print(f"  runs that call a kernel slower: {sum(map(bool, slower))} of {RUNS}")
    print(
        f"  kernels called slower: {sum(slower)} of {20 * RUNS}, and {min(slower)} in the worst run"
    )
    print(f"  the median ratio is {median(k['ratio'] for r in reports for k in r['kernels']):.3f}")
    print_slowest(reports)


def ratios(folder: Path, opt: str) -> None:
    model = upstream_kernels(folder)
    for baseline, candidate in [
        ("canonicalize", "canonicalize,cse"),
        ("cse", "canonicalize"),
        ("canonicalize", "sccp,canonicalize,convert-arith-to-llvm"),
    ]:
        options = ["--baseline", baseline, "--candidate", candidate, "--no-verify"]
        worker = {k["name"]: k["ratio"] for k in measure(model, 0, *options)["kernels"]}
        theirs = measure(model, 0, *options, "--opt", opt)["kernels"]
        errors = [abs(kernel["ratio"] / worker[kernel["name"]] - 1) for kernel in theirs]
        print(
            f"  {baseline} against {candidate}, {median(worker.values()):.2f}x: off the worker's "
            f"ratio by {median(errors):.1%} in the median, and {max(errors):.1%} at most"
        )


EXPERIMENTS: dict[str, Callable[[Path, str], None]] = {
    "same-arms": same_arms,
    "planted": planted,
    "ratios": ratios,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=EXPERIMENTS)
    parser.add_argument("--opt", default="mlir-opt-22", help="the mlir-opt of this build's MLIR")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.only or EXPERIMENTS:
            print(name, flush=True)
            EXPERIMENTS[name](Path(folder), arguments.opt)


if __name__ == "__main__":
    main()
