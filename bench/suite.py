#!/usr/bin/env python3
"""Measures the time and the peak memory of `rewrite-bench suite` on folders of lit tests.

    bench/suite.py llvm-project/mlir/test [-- OPTIONS...]

The options default to `--counts --no-verify`. A JSON report is always written, since that takes
memory too. The memory is that of the program and its workers together, sampled every 50 ms.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from tool import DEFAULT_TOOL


def resident_bytes(pid: int) -> int:
    """Of a process and its descendants. A library that several of them share counts in each."""
    try:
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except (FileNotFoundError, ProcessLookupError):
        return 0
    return pages * resource.getpagesize() + sum(resident_bytes(int(child)) for child in children)


def main() -> None:
    own, options = sys.argv[1:], ["--counts", "--no-verify"]
    if "--" in own:
        own, options = own[: own.index("--")], own[own.index("--") + 1 :]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", nargs="+")
    parser.add_argument("--tool", default=DEFAULT_TOOL)
    parser.add_argument("--json", type=Path, help="keep the report there")
    arguments = parser.parse_args(own)

    with tempfile.TemporaryDirectory() as scratch:
        path = arguments.json or Path(scratch, "suite.json")
        command = [arguments.tool, "suite", *arguments.folders, *options]
        command += ["--json", str(path), "--reproducer-dir", scratch]
        start, peak = time.monotonic(), 0
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None:
                peak = max(peak, resident_bytes(process.pid))
                time.sleep(0.05)
        seconds = time.monotonic() - start
        if not path.exists():
            sys.exit(f"no report was written: exit code {process.returncode}")
        report = json.loads(path.read_text())

    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    kernels, suite = report["kernels"], report["suite"]
    pipelines = {kernel["pipelines"]["candidate"] for kernel in kernels}
    reasons = Counter(omission["reason"] for omission in suite["left_out"])
    print(f"{suite['tests']} tests, {len(kernels)} distinct kernels, {len(pipelines)} pipelines")
    print("left out:", ", ".join(f"{count} {reason}" for reason, count in reasons.most_common()))
    print(f"{report['summary']['verdicts']['failed']} failed; exit code {process.returncode}")
    print(f"time: {seconds:.0f} s, and {usage.ru_utime + usage.ru_stime:.0f} s of CPU")
    largest = usage.ru_maxrss * 1024
    print(f"memory: {max(peak, largest) / 1e6:.0f} MB, and {largest / 1e6:.0f} MB in one process")


if __name__ == "__main__":
    main()
