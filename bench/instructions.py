#!/usr/bin/env python3
"""Measures how far `--measure instructions` can be trusted. Run it on a busy machine too.

    bench/instructions.py [--only NAME] [--runs N]

`planted` starts Valgrind three times for each run. It needs the tests' plugins, which
`tools/dev build` makes.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tool import BUILD, DEFAULT_TOOL

PLUGINS = [str(BUILD / f"lib/libCost{planted}.so") for planted in (0, 1)]
PIPELINE = "uop-graph-rewrite,test-cost"
KERNELS = ["resnet50", "--kernel", "layer1.0.conv[12]", "--counts", "--no-verify"]
GATE = ["--max-instruction-growth", "0.2"]
ARMS = ("baseline", "candidate")
Json = dict[str, Any]


def run(arguments: list[str], path: Path, **variables: object) -> Json:
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    command = [DEFAULT_TOOL, *arguments, "--json", str(path)]
    code = subprocess.run(command, stdout=subprocess.DEVNULL, env=environment).returncode
    if code not in (0, 4):
        raise SystemExit(f"exit code {code}: {' '.join(command)}")
    report: Json = json.loads(path.read_text())
    return report


def counts(report: Json) -> dict[tuple[str, str], int]:
    return {(k["name"], arm): k[arm]["instructions"] for k in report["kernels"] for arm in ARMS}


def spread(reports: list[Json]) -> str:
    """The widest range of any kernel's count in either arm, as a share of its least."""
    series: dict[tuple[str, str], list[int]] = {}
    for report in reports:
        for name, count in counts(report).items():
            series.setdefault(name, []).append(count)
    return f"{max(max(each) / min(each) - 1 for each in series.values()):.4%}"


def names_pattern(gates: list[Json]) -> bool:
    return bool(gates) and all("rule 'Spin'" in finding["message"] for finding in gates)


def planted(scratch: Path, runs: int) -> None:
    """The pattern gains 0.3% of the smallest kernel's count, and so less of the others'."""
    plain = [*KERNELS, "--baseline", PIPELINE, "--candidate", PIPELINE, *GATE]
    old, new = scratch / "old.json", scratch / "new.json"
    first = run([*plain, "--load-pass-plugin", PLUGINS[0]], old)
    spins = round(0.003 * min(counts(first).values()) / 2)
    plugins = [*plain, "--baseline-plugin", PLUGINS[0], "--candidate-plugin", PLUGINS[1]]
    pipelines = [*KERNELS, "--load-pass-plugin", PLUGINS[0], "--baseline", PIPELINE, *GATE]
    pipelines += ["--candidate", f"{PIPELINE}{{spins={spins}}}"]

    same = counts(run(plugins, new))
    change = max(abs(count / same[name, "baseline"] - 1) for (name, _), count in same.items())
    print(f"two plugins with nothing planted differ by at most {change:.4%}", flush=True)
    caught = dict.fromkeys(("two pipelines", "two plugins", "diff"), 0)
    repeats = [run([*pipelines, "--shard", "2/2"], new)]
    for number in range(runs):
        padding = "x" * 331 * number
        repeats.append(run(pipelines, new, PADDING=padding))
        caught["two pipelines"] += names_pattern(repeats[-1]["summary"]["gates"])
        report = run(plugins, new, PADDING=padding, PLANTED_SPINS=spins)
        caught["two plugins"] += names_pattern(report["summary"]["gates"])
        diff = run(["diff", str(old), str(new), *GATE], scratch / "diff.json")
        caught["diff"] += names_pattern(diff["gates"])
    print(
        f"over {runs} runs in environments of different sizes, and a shard, a count varies by at "
        f"most {spread(repeats)} ({first['options']['instruction_counter']})"
    )
    for way, count in caught.items():
        print(f"{way}: caught and named in {count} of {runs} runs")


def cost(scratch: Path, _: int) -> None:
    seconds = []
    for more in ([], ["--measure", "instructions,memory"]):
        start = time.monotonic()
        run(["resnet50", "--counts", "--no-verify", *more], scratch / "run.json")
        seconds.append(time.monotonic() - start)
    print(f"all of ResNet50 takes {seconds[1] - seconds[0]:.0f} s more")


EXPERIMENTS: dict[str, Callable[[Path, int], None]] = {"planted": planted, "cost": cost}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--only", choices=EXPERIMENTS, action="append")
    parser.add_argument("--runs", type=int, default=10)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.only or EXPERIMENTS:
            print(f"== {name}", flush=True)
            EXPERIMENTS[name](Path(scratch), arguments.runs)


if __name__ == "__main__":
    main()
