#!/usr/bin/env python3
"""Measures what the ledger costs, as a function grows from 500 to 200,000 ops.

For each size, `rewrite-bench --counts --no-verify` and `mlir-opt` take turns on the same file and
pipeline. The memory is the peak of the largest process. Last, it prints the top of the ledger for
a chain of `llvm.extractvalue`s.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from tool import DEFAULT_TOOL


def arithmetic(ops: int) -> Iterator[str]:
    """A quarter of the ops fold, and a quarter are rewritten by a pattern."""
    yield "func.func @chain(%v0: i32, %y: i32) -> i32 {"
    yield "%zero = arith.constant 0 : i32"
    links = ops // 4
    for i in range(links):
        yield f"%a{i} = arith.addi %v{i}, %zero : i32"
        yield f"%b{i} = arith.subi %a{i}, %y : i32"
        yield f"%c{i} = arith.subi %b{i}, %a{i} : i32"
        yield f"%v{i + 1} = arith.muli %c{i}, %v{i} : i32"
    yield f"return %v{links} : i32\n}}"


def aggregate(length: int) -> Iterator[str]:
    """Each element of an array is inserted, and then extracted."""
    array = f"!llvm.array<{length} x i32>"
    yield "llvm.func @chain(%s0: i32) -> i32 {"
    yield f"%a0 = llvm.mlir.poison : {array}"
    for i in range(length):
        yield f"%a{i + 1} = llvm.insertvalue %s0, %a{i}[{i}] : {array}"
    for i in range(length):
        yield f"%e{i} = llvm.extractvalue %a{length}[{i}] : {array}"
        yield f"%s{i + 1} = llvm.add %s{i}, %e{i} : i32"
    yield f"llvm.return %s{length} : i32\n}}"


def write(folder: Path, generate: Callable[[int], Iterator[str]], size: int) -> str:
    path = folder / f"{generate.__name__}{size}.mlir"
    path.write_text("\n".join(generate(size)))
    return str(path)


def measure(command: list[str]) -> tuple[float, float]:
    """Seconds, and megabytes."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{' '.join(command)} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1e3


def compare(tool: str, opt: str, pipeline: str, folder: Path, repeats: int) -> None:
    print(f"\n{pipeline}\n")
    print("| ops | mlir-opt | ours | of 5x + 1 s | memory | against a tenth of the ops |")
    print("| --- " * 6 + "|")
    ours: dict[int, tuple[float, float]] = {}
    for ops in (500, 2_000, 5_000, 20_000, 50_000, 200_000):
        path = write(folder, arithmetic, ops)
        pairs = [
            (
                measure([opt, path, f"--pass-pipeline=builtin.module({pipeline})"]),
                measure([tool, path, "--counts", "--no-verify", "--candidate", pipeline]),
            )
            for _ in range(repeats)
        ]
        theirs = min(pair[0] for pair in pairs)[0]
        seconds, megabytes = ours[ops] = min(pair[1] for pair in pairs)
        tenth = ours.get(ops // 10)
        growth = f"{seconds / tenth[0]:.1f}x, {megabytes / tenth[1]:.1f}x" if tenth else ""
        share = seconds / (5 * theirs + 1)
        print(
            f"| {ops:,} | {theirs:.2f} s | {seconds:.2f} s | {share:.0%} "
            f"| {megabytes:.0f} MB | {growth} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", default=DEFAULT_TOOL)
    parser.add_argument("--opt", default="mlir-opt-22")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for pipeline in ("canonicalize", "convert-arith-to-llvm"):
            compare(args.tool, args.opt, pipeline, folder, args.repeats)
        chain = write(folder, aggregate, 3_000)
        command = [args.tool, "rules", chain, "--candidate", "canonicalize", "--json", "-"]
        rows = json.loads(subprocess.check_output(command))["summary"]["ledger"]["rows"]
    times = [row["failed_ns"] + row["rewrite_ns"] for row in rows]
    share = times[0] / sum(times)
    print(f"\nOn a chain of 3,000, '{rows[0]['rule']}' tops the ledger, with {share:.0%}.")


if __name__ == "__main__":
    main()
