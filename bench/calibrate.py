#!/usr/bin/env python3
"""Measures how far rewrite-bench's own timings can be trusted on this machine.

Each experiment repeats a command on ResNet50 whose true answer is known.
Run it on an idle machine, after `tools/dev build`.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from statistics import mean, median, stdev
from typing import Any

from tool import BUILD, DEFAULT_TOOL

FAULTS = ["--load-pass-plugin", str(BUILD / "lib/libFaultPasses.so")]

Report = dict[str, Any]


def measure(seed: int, *options: str, tool: str = DEFAULT_TOOL) -> Report:
    command = [tool, "resnet50", "--no-verify", "--seed", str(seed), "--json", "-", *options]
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


def count_slower(original: Report, disturbance: float) -> int:
    """With every candidate 50% slower, and one worker of each `disturbance` times that."""
    report = deepcopy(original)
    for index, kernel in enumerate(report["kernels"]):
        workers = kernel["samples"]["candidate_ns"]
        for worker, times in enumerate(workers):
            factor = 1.5 * (disturbance if worker == index % len(workers) else 1)
            times[:] = [sample * factor for sample in times]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "disturbed.json")
        path.write_text(json.dumps(report))
        again = json.loads(subprocess.check_output([DEFAULT_TOOL, "report", path, "--json", "-"]))
    return int(again["summary"]["verdicts"]["slower"])


def few_workers() -> None:
    """Identical arms in five workers, and then with a slowdown and a disturbance written in."""
    options = ["--baseline", "uop-graph-rewrite", "--sampling-time", "1"]
    reports = [measure(seed, *options) for seed in range(10)]
    kernels = [kernel for report in reports for kernel in report["kernels"]]
    covered = mean(k["ratio_ci"][0] <= 1 <= k["ratio_ci"][1] for k in kernels)
    print(f"  intervals that contain 1: {covered:.1%}")
    print(f"  runs with an alarm: {sum(map(raises_alarm, reports))} of 10")
    for disturbance in (1, 3):
        slower = sum(count_slower(report, disturbance) for report in reports)
        print(f"  50% slower, one worker at {disturbance}x: {slower} of {len(kernels)} are slower")


def sampling_time() -> None:
    for seconds in (2, 5, 10):
        spent = measure(0, "--sampling-time", str(seconds))["summary"]["seconds"]["sample"]
        print(f"  --sampling-time {seconds} samples for {spent:.2f} s")


def known_cost() -> None:
    report = measure(0, *FAULTS, "--candidate", "uop-lower-direct,test-fault{spin=20}")
    added = [
        (k["candidate"]["lower_ns"] - k["baseline"]["lower_ns"]) / 1e3 for k in report["kernels"]
    ]
    print(f"  a 20 us spin adds {median(added):.1f} us ({min(added):.1f} to {max(added):.1f})")


def gate_runs(percent: int) -> list[Report]:
    """Twenty gated runs, with the classifier's lowering slowed by `percent`."""
    pipeline = "test-fault,uop-graph-rewrite,test-fault{{percent={} elements=64000}}"
    arms = ["--baseline", pipeline.format(0), "--candidate", pipeline.format(percent)]
    return [measure(seed, *FAULTS, *arms, "--max-slowdown", "5") for seed in range(20)]


def quiet_gate() -> None:
    summaries = [report["summary"] for report in gate_runs(0)]
    passed = sum(summary["exit_code"] == 0 for summary in summaries)
    unclear = sum(bool(summary["gates"]) for summary in summaries)
    print(f"  identical arms pass --max-slowdown 5 in {passed} of 20 runs ({unclear} unclear)")


def busy_gate() -> None:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as neighbour:
        try:
            quiet_gate()
        finally:
            neighbour.kill()


def planted_gate() -> None:
    caught = 0
    for report in gate_runs(10):
        named = [g["kernel"] for g in report["summary"]["gates"] if g["status"] == "exceeded"]
        caught += report["summary"]["exit_code"] == 4 and named == ["r_64_1000_2048"]
    print(f"  a 10% slowdown fails the gate, naming just its kernel, in {caught} of 20 runs")


def two_builds() -> None:
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copy(DEFAULT_TOOL, folder)
        alarms = sum(raises_alarm(measure(seed, "--against", copy)) for seed in range(10))
    print(f"  against a copy, runs with any kernel called slower or faster: {alarms} of 10")
    for seed in range(3):
        gated = ["--against", DEFAULT_TOOL, "--max-total-slowdown", "5"]
        summary = measure(seed, *gated, tool=f"{DEFAULT_TOOL}-slowed")["summary"]
        print(
            f"  a build that is 10% slower measures {summary['pct_change']:+.1f}%, "
            f"with {summary['verdicts']['slower']} kernels slower; exit code {summary['exit_code']}"
        )


def counts() -> None:
    outputs, seconds = set(), []
    model = BUILD.parent / "test/Inputs/add.mlir"
    for _ in range(20):
        with tempfile.TemporaryDirectory() as cache:
            start = time.perf_counter()
            outputs.add(
                subprocess.check_output([DEFAULT_TOOL, model, "--counts", "--cache-dir", cache])
            )
            seconds.append(time.perf_counter() - start)
    start = time.perf_counter()
    subprocess.check_output([DEFAULT_TOOL, model])
    share = max(seconds) / (time.perf_counter() - start)
    print(f"  20 runs print {len(outputs)} distinct output(s)")
    print(f"  the slowest takes {max(seconds):.2f} s on a cold cache, {share:.1%} of a default run")


def ledger() -> None:
    shares = []
    for _ in range(5):
        report = json.loads(
            subprocess.check_output([DEFAULT_TOOL, "rules", "resnet50", "--json", "-"])
        )
        total = report["summary"]["ledger"]
        rows = sum(row["failed_ns"] + row["rewrite_ns"] for row in total["rows"])
        shares.append(rows / total["unprofiled_ns"])
    print(f"  the rows add up to {min(shares):.1%} to {max(shares):.1%} of the unprofiled time")


def same_kernels() -> None:
    options = [
        "--batch",
        "4",
        "--baseline",
        "uop-graph-rewrite",
        "--time-kernels",
        "--sampling-time",
        "0.1",
    ]
    runs = [[k["run"] for k in measure(seed, *options)["kernels"]] for seed in range(10)]
    alarms = sum(any(run["verdict"] in ("slower", "faster") for run in kernels) for kernels in runs)
    print(f"  runs with any kernel's run time called slower or faster: {alarms} of 10")


def doubled_kernel() -> None:
    options = ["--kernel", "layer3.1.conv2", "--time-kernels", "--sampling-time", "0.1", *FAULTS]
    arms = [
        "--baseline",
        "uop-graph-rewrite",
        "--candidate",
        "uop-graph-rewrite,test-fault{kind=twice}",
    ]
    (kernel,) = measure(0, *options, *arms)["kernels"]
    print(f"  a kernel that sums every term twice measures {kernel['run']['ratio']:.2f}x")


def sum_of_kernels() -> None:
    # The machine drifts, so this takes many short runs.
    command = [
        DEFAULT_TOOL,
        "kernels",
        "resnet50",
        "--batch",
        "16",
        "--warmup",
        "1",
        "--number",
        "2",
    ]
    shares = []
    for _ in range(9):
        report = json.loads(subprocess.check_output([*command, "--json", "-"]))
        totals = report["summary"]["candidate"]
        shares.append(totals["run_ns"] / totals["model_run_ns"])
    print(f"  the kernels add up to {median(shares):.1%} of one pass through the model")
    print(f"  single runs give {min(shares):.1%} to {max(shares):.1%}")


EXPERIMENTS: dict[str, Callable[[], None]] = {
    "same-arms": same_arms,
    "repeatability": repeatability,
    "few-workers": few_workers,
    "sampling-time": sampling_time,
    "known-cost": known_cost,
    "quiet-gate": quiet_gate,
    "busy-gate": busy_gate,
    "planted-gate": planted_gate,
    "two-builds": two_builds,
    "counts": counts,
    "ledger": ledger,
    "same-kernels": same_kernels,
    "doubled-kernel": doubled_kernel,
    "sum-of-kernels": sum_of_kernels,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=EXPERIMENTS)
    for name in parser.parse_args().only or EXPERIMENTS:
        print(name, flush=True)
        EXPERIMENTS[name]()


if __name__ == "__main__":
    main()
