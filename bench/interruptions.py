#!/usr/bin/env python3
"""Measures how soon `rewrite-bench` ends after a signal, in each phase, and what it leaves.

    bench/interruptions.py [CASE...]

Each run is signalled shortly after its progress bar shows the phase: once alone with SIGTERM, and
once as a group with SIGINT. The exit code is 1 if one takes more than two seconds, has no
interrupted report, or leaves a process or a temporary file.
"""

import argparse
import json
import os
import pty
import shlex
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

from tool import BUILD, DEFAULT_TOOL

LIMIT_SECONDS = 2
FAULTS = f"--load-pass-plugin {shlex.quote(str(BUILD / 'lib/libFaultPasses.so'))}"
REPORTS = "--json report.json --html report.html --export markdown=report.md"

# The text to wait for, the seconds to wait after it, and the arguments.
CASES = {
    "loading": ("", 0.2, f"many.mlir {REPORTS}"),
    "lowering": ("lowering", 0.1, f"resnet50 --device cpu {REPORTS}"),
    "hanging": (
        "lowering",
        0.3,
        f"tiny {FAULTS} --candidate uop-lower-direct,test-fault{{kind=hang}} {REPORTS}",
    ),
    "profiling": ("profiling", 0.1, f"rules tiny --sampling-time 60 {REPORTS}"),
    "sampling": ("sampling", 1.5, f"tiny --device cpu --sampling-time 600 {REPORTS}"),
    "valgrind": (
        "counting",
        0.5,
        f"few.mlir --counts --measure instructions --instruction-counter callgrind {REPORTS}",
    ),
    "compiling": ("compiling", 0.3, f"resnet50 --device cpu --counts {REPORTS}"),
    "checking": ("checking", 0.3, f"few.mlir --counts {REPORTS}"),
    "timing": ("timing", 0.1, f"kernels tiny --device cpu --reps 100000 {REPORTS}"),
    "blaming": (
        "blaming",
        0.3,
        f"few.mlir --counts --kernel f1* {FAULTS} "
        f"--candidate test-swap-operands{{op=arith.subi}} {REPORTS}",
    ),
    "opt": ("lowering", 0.3, f"few.mlir --opt mlir-opt-22 {REPORTS}"),
    "suite": ("measuring", 0.5, f"suite few.mlir {REPORTS}"),
    "growth": ("growing", 0.5, f"growth few.mlir {REPORTS}"),
    "tune": ("round", 0.1, f"tune tiny --device cpu {REPORTS}"),
    "fuzz": ("fuzzing", 0.5, "fuzz --time-limit 600"),
    "sweep": ("timing", 0.1, "sweep matmul --device cpu --metric run --x m,n,k=8,2048"),
    "gemm": ("GFLOP/s", 0.1, "gemm resnet50 --batch 1 --device cpu --reps 2"),
    "10,000": ("profiling", 0.1, f"many.mlir {REPORTS}"),
}


def write_functions(path: Path, count: int) -> None:
    functions = (
        f"func.func @f{n}(%x: i32) -> i32 {{\n  %c = arith.constant {n + 1} : i32\n"
        "  %0 = arith.subi %x, %c : i32\n  return %0 : i32\n}\n"
        for n in range(count)
    )
    path.write_text("// RUN: mlir-opt %s --canonicalize\n" + "".join(functions))


def descendants(pid: int) -> list[int]:
    children: list[int] = []
    with suppress(OSError):
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            children += map(int, listing.read_text().split())
    return children + [later for child in children for later in descendants(child)]


def is_running(pid: int) -> bool:
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    return False


def interrupt(tool: str, case: str, as_group: bool, folder: Path) -> tuple[float, list[str]]:
    """Returns the seconds from the signal to the end, and what was wrong."""
    text, delay, arguments = CASES[case]
    write_functions(folder / "few.mlir", 100)
    write_functions(folder / "many.mlir", 10_000)
    temporary = folder / "temporary"
    temporary.mkdir()
    variables = {"TERM": "xterm", "TMPDIR": str(temporary), "XDG_CACHE_HOME": str(folder)}
    leader, follower = pty.openpty()
    process = subprocess.Popen(
        [tool, *shlex.split(arguments)],
        cwd=folder,
        env=os.environ | variables,
        stdout=follower,
        stderr=follower,
        start_new_session=True,
    )
    os.close(follower)
    has_begun = threading.Event()

    def read_terminal() -> None:
        last = b""
        with suppress(OSError):
            while chunk := os.read(leader, 1 << 16):
                last = last[-100:] + chunk
                if text.encode() in last:
                    has_begun.set()
        os.close(leader)
        has_begun.set()

    threading.Thread(target=read_terminal, daemon=True).start()
    if text:
        has_begun.wait()
    time.sleep(delay)
    if process.poll() is not None:
        return 0, [f"it ended by itself, with {process.returncode}"]
    started = descendants(process.pid)
    number = signal.SIGINT if as_group else signal.SIGTERM
    start = time.monotonic()
    (os.killpg if as_group else os.kill)(process.pid, number)
    process.wait()
    seconds = time.monotonic() - start

    report = folder / "report.json"
    is_marked = report.exists() and json.loads(report.read_text())["summary"]["interrupted"]
    problems = {
        "too slow": seconds > LIMIT_SECONDS,
        f"status {process.returncode}": process.returncode != -number,
        "no interrupted report": REPORTS in arguments and not is_marked,
        "a process is left": any(map(is_running, started)),
        "a file is left": any(temporary.iterdir()) or any(folder.rglob("*.tmp-*")),
    }
    return seconds, [problem for problem, applies in problems.items() if applies]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--tool", default=DEFAULT_TOOL)
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"there is no case {', '.join(unknown)}")
    # A shell has its background jobs ignore SIGINT, and the runs would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)

    has_failed = False
    print(f"{'case':10} {'SIGTERM':>8} {'Ctrl-C':>8}")
    for case in arguments.cases or CASES:
        row, notes = f"{case:10}", []
        for as_group in False, True:
            with tempfile.TemporaryDirectory() as folder:
                seconds, problems = interrupt(arguments.tool, case, as_group, Path(folder))
            row += f" {seconds:6.2f} s"
            notes += problems
        has_failed |= bool(notes)
        print(row, *sorted(set(notes)), sep="  ", flush=True)
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
