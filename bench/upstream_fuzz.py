#!/usr/bin/env python3
"""Fuzzes upstream's own passes, each for an equal share of the time, and lists the distinct
findings with their reproducers. Every one of these passes should keep what a function computes.
"""

import argparse
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from tool import DEFAULT_TOOL

# The dialects that the functions are built around, and the passes to run on those. Options that
# reorder a float reduction are left out, as is arith-emulate-wide-int, which narrows `index`.
PASSES = {
    "arith index": [
        "canonicalize",
        "arith-expand",
        "arith-emulate-unsupported-floats{source-types=f16,bf16 target-type=f32}",
    ],
    "arith index scf": [
        "sccp",
        "int-range-optimizations",
        "arith-int-range-narrowing{int-bitwidths-supported=8,16,32}",
        "arith-unsigned-when-equivalent",
    ],
    "math": ["canonicalize", "math-expand-ops"],
    "scf": [
        "canonicalize",
        "cse",
        "remove-dead-values",
        "loop-invariant-code-motion",
        "control-flow-sink,mem2reg",
        "scf-for-loop-peeling",
        "scf-for-loop-peeling{peel-front=true}",
        "scf-for-loop-range-folding",
        "scf-for-loop-specialization",
        "scf-for-loop-canonicalization",
        "scf-for-to-while",
    ],
    "affine": [
        "canonicalize",
        "affine-loop-tile{tile-size=3}",
        "affine-loop-fusion",
        "affine-loop-fusion{maximal}",
        "func.func(affine-loop-unroll{unroll-factor=3})",
        "func.func(affine-loop-unroll-jam{unroll-jam-factor=2})",
        "affine-loop-normalize{promote-single-iter}",
        "affine-loop-coalescing",
        "affine-loop-invariant-code-motion",
        "affine-scalrep",
        "affine-simplify-structures",
        "affine-expand-index-ops",
        "affine-super-vectorize{virtual-vector-size=4}",
        "affine-parallelize",
    ],
    "tensor": ["canonicalize", "fold-tensor-subset-ops"],
    "vector": ["canonicalize", "lower-vector-multi-reduction"],
    "linalg": [
        "canonicalize",
        "linalg-fuse-elementwise-ops",
        "linalg-fold-unit-extent-dims",
        "linalg-inline-scalar-operands",
        "linalg-generalize-named-ops,linalg-specialize-generic-ops",
    ],
}


@dataclass
class Finding:
    kernels: int = 0
    files: list[str] = field(default_factory=list)


def fuzz(options: argparse.Namespace, focus: str, pipeline: str, seconds: float) -> str:
    command = [
        *(options.tool, "fuzz", "--dialect=upstream", "--keep-going", "--skip-unchanged"),
        *(f"--focus={dialect}" for dialect in focus.split()),
        f"--candidate={pipeline}",
        f"--seed={options.seed}",
        f"--time-limit={seconds}",
        f"--reproducer-dir={options.reproducer_dir}",
        "--timeout=3",
        "--kernel-timeout=20",
    ]
    # `gather` needs each finding's heading on one line.
    wide = {**os.environ, "COLUMNS": "1000"}
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True, env=wide)
    if result.returncode not in (0, 1, 3):
        sys.exit(f"fuzzing {pipeline} ended with exit code {result.returncode}")
    print(f"{pipeline} on {focus}: {result.stdout.splitlines()[-1]}", flush=True)
    return result.stdout


def gather(outputs: list[str]) -> dict[str, Finding]:
    findings: dict[str, Finding] = {}
    for output in outputs:
        for block in re.split(r"^finding +", output, flags=re.M)[1:]:
            name, _, count = block.splitlines()[0].rpartition(", on ")
            finding = findings.setdefault(name, Finding())
            finding.kernels += int(count.split()[0])
            finding.files += re.findall(r"^(?:test|report) +(.*)", block, flags=re.M)
    return findings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", default=DEFAULT_TOOL)
    parser.add_argument("--minutes", type=float, default=30, help="for all the passes together")
    parser.add_argument("--jobs", type=int, default=1, help="how many passes to fuzz at once")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="take only the passes with this in their name")
    parser.add_argument("--reproducer-dir", default="found")
    options = parser.parse_args()
    runs = [(focus, p) for focus, passes in PASSES.items() for p in passes if options.only in p]
    if not runs:
        parser.error(f"no pass has '{options.only}' in its name")
    if options.minutes <= 0 or options.jobs < 1:
        parser.error("--minutes and --jobs must be positive")

    deadline = time.monotonic() + 60 * options.minutes

    def run(index: int) -> str:
        # Shrinking may overrun a pass's share of the time, so each takes its share of what is left.
        rounds_left = -((index - len(runs)) // options.jobs)
        return fuzz(options, *runs[index], max(1, (deadline - time.monotonic()) / rounds_left))

    with ThreadPoolExecutor(options.jobs) as pool:
        findings = gather(list(pool.map(run, range(len(runs)))))
    for name, finding in sorted(findings.items()):
        print(f"\n{name}: {finding.kernels}", *finding.files, sep="\n  ")
    mismatches = sum(name.startswith("mismatch") for name in findings)
    print(f"\ndistinct mismatches: {mismatches}; other failures: {len(findings) - mismatches}")


if __name__ == "__main__":
    main()
