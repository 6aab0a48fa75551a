#!/usr/bin/env python3
"""Shows that time, memory and the report's size follow the size of the input.

Many functions share a constant or a helper, and must stay within a bound on memory and on JSON.
Then ten times as many small functions must take at most 12 times the time and memory. Time is
processor time, and memory is the peak of the tool's and its workers' resident sets, summed.
"""

import argparse
import os
import random
import struct
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tool import DEFAULT_TOOL

MODES = {
    "counts": ["--counts", "--no-verify"],
    "checked": ["--counts"],
    "timed": ["--sampling-time", "1"],
}
ELEMENTS = 1 << 18
MOST_MB, MOST_JSON_MB, MOST_GROWTH = 500, 10, 12


def write_module(kind: str, functions: int) -> str:
    """Each function gets a value from what all of them share, and computes a little with it."""
    numbers = random.Random(1)
    digits = struct.pack(f"<{ELEMENTS}i", *numbers.choices(range(1000), k=ELEMENTS)).hex()
    table = f"<{ELEMENTS}xi32>"
    before, after = "", ""
    body = "%v = arith.xori %x, %k : i32"
    if kind == "global":
        before = f'memref.global "private" constant @w : memref{table} = dense<"0x{digits}">'
        body = f"%w = memref.get_global @w : memref{table}\n%v = memref.load %w[%i] : memref{table}"
    elif kind == "resource":
        after = f'{{-# dialect_resources: {{ builtin: {{ w: "0x04000000{digits}" }} }} #-}}'
        body = f"%w = arith.constant dense_resource<w> : tensor{table}\n"
        body += f"%v = tensor.extract %w[%i] : tensor{table}"
    elif kind == "helper":
        before = "func.func private @helper(%v0: i32) -> i32 {\n"
        for step in range(100):
            op = ("addi", "xori", "muli")[step % 3]
            before += f"%c{step} = arith.constant {step % 7} : i32\n"
            before += f"%v{step + 1} = arith.{op} %v{step}, %c{step} : i32\n"
        before += "return %v100 : i32\n}"
        body = "%v = call @helper(%x) : (i32) -> i32"
    parts = [
        f"func.func @f{number}(%i: index, %x: i32) -> i32 {{\n"
        f"%k = arith.constant {number + 2} : i32\n%zero = arith.constant 0 : i32\n{body}\n"
        "%sum = arith.addi %v, %zero : i32\n%y = arith.muli %sum, %k : i32\nreturn %y : i32\n}"
        for number in range(functions)
    ]
    return "\n".join([before, *parts, after])


def resident_mb(pid: int, field: str = "VmRSS:") -> float:
    """Of a process and its descendants. They map the same libraries, which count once."""
    total = 0.0
    with suppress(OSError, IndexError):
        total += int(Path(f"/proc/{pid}/status").read_text().split(field)[1].split()[0]) * 1024e-6
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                total += resident_mb(int(child), "RssAnon:")
    return total


@dataclass
class Cost:
    seconds: float
    peak_mb: float
    json_mb: float


def measure(tool: str, kind: str, functions: int, flags: list[str]) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in.mlir").write_text(write_module(kind, functions))
        command = [tool, "in.mlir", *flags, "--json", "out.json"]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as run:
            peak_mb = 0.0
            while not (ended := os.wait4(run.pid, os.WNOHANG))[0]:
                peak_mb = max(peak_mb, resident_mb(run.pid))
                time.sleep(0.1)
            _, status, usage = ended
            run.returncode = os.waitstatus_to_exitcode(status)
        if run.returncode != 0:
            sys.exit(f"{kind}: the tool exited with code {run.returncode}")
        return Cost(
            usage.ru_utime + usage.ru_stime,
            max(peak_mb, usage.ru_maxrss * 1024e-6),
            Path(folder, "out.json").stat().st_size / 1e6,
        )


def main() -> None:
    kinds = ["global", "resource", "helper", "small"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", default=DEFAULT_TOOL)
    parser.add_argument("--functions", type=int, default=1000)
    parser.add_argument("--kind", choices=kinds, action="append", help="global and small")
    parser.add_argument("--mode", choices=list(MODES), action="append", help="all three")
    options, flags = parser.parse_known_args()
    tool = os.path.abspath(options.tool) if os.sep in options.tool else options.tool

    def row(kind: str, functions: int, mode: str) -> Cost:
        cost = measure(tool, kind, functions, MODES[mode] + flags)
        figures = f"{cost.seconds:.1f} s | {cost.peak_mb:.0f} MB | {cost.json_mb:.1f} MB"
        print(f"| {kind} | {functions} | {mode} | {figures} |", flush=True)
        return cost

    print("| input | functions | mode | time | memory | JSON |\n" + "| --- " * 6 + "|")
    misses = []
    for kind in options.kind or ["global", "small"]:
        for mode in options.mode or MODES:
            cost = row(kind, options.functions, mode)
            holds = cost.peak_mb < MOST_MB and cost.json_mb < MOST_JSON_MB
            if kind == "small":
                more = row(kind, 10 * options.functions, mode)
                growth = more.seconds / cost.seconds, more.peak_mb / cost.peak_mb
                print(f"| {kind} | ratio | {mode} | {growth[0]:.1f} | {growth[1]:.1f} | |")
                holds = max(growth) <= MOST_GROWTH
            if not holds:
                misses.append(f"{kind} ({mode})")
    if misses:
        sys.exit(f"past the bounds: {', '.join(misses)}")


if __name__ == "__main__":
    main()
