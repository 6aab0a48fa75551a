#!/usr/bin/env python3
"""Runs `rewrite-bench growth` on passes and patterns whose exponents are known."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from math import nan
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
INSERTS = (ROOT / "docs/examples/insert.mlir").read_text()
PRODUCTS = """
func.func @step(%a: i32, %b: i32) -> i32 {
  %0 = arith.muli %a, %b : i32
  %1 = arith.xori %0, %a : i32
  %2 = arith.addi %1, %b : i32
  %3 = arith.shrui %2, %0 : i32
  return %3 : i32
}"""
FIELDS = """
!pair = !llvm.struct<(i32, i32)>
llvm.func @pack(%s: !pair) -> !pair {
  %0 = llvm.extractvalue %s[0] : !pair
  %1 = llvm.extractvalue %s[1] : !pair
  %2 = llvm.add %0, %1 : i32
  %3 = llvm.insertvalue %2, %s[0] : !pair
  llvm.return %3 : !pair
}"""

LINEAR, SQUARE, CUBE = (0.8, 1.2), (1.8, 2.2), (2.8, 3.2)
# A function, a pipeline, and the range that each pass or pattern must be in.
CASES = [
    (INSERTS, "cse,one-shot-bufferize", {"one-shot-bufferize": (2.0, 4.0), "cse": (0.75, 1.25)}),
    (FIELDS, "canonicalize", {"fold llvm.extractvalue": (1.7, 2.5)}),
    (PRODUCTS, "test-growth{degree=1}", {"PlantedLinear": LINEAR, "test-growth": LINEAR}),
    (PRODUCTS, "test-growth{degree=2}", {"PlantedQuadratic": SQUARE, "test-growth": SQUARE}),
    (
        PRODUCTS,
        "test-growth{degree=3}",
        {"PlantedLinear": LINEAR, "PlantedQuadratic": SQUARE, "PlantedCubic": CUBE},
    ),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    options, flags = parser.parse_known_args()
    plugin = options.build / "lib/libGrowthPasses.so"
    command = [options.build / "bin/rewrite-bench", "growth", "-", "--load-pass-plugin", plugin]
    print("| pipeline | pass or pattern | expected | exponent | interval | ops | the run takes |")
    print("| --- " * 7 + "|")
    misses = 0
    for function, pipeline, expected in CASES:
        with tempfile.TemporaryDirectory() as folder:
            start = time.monotonic()
            output = subprocess.check_output(
                [*command, "--candidate", pipeline, "--reproducer-dir", folder, "--json=-", *flags],
                input=function.encode(),
            )
            seconds = time.monotonic() - start
        fits = {fit["rule"] or fit["pass"]: fit for fit in json.loads(output)["growth"]}
        for name, (least, most) in expected.items():
            fit = fits[name]
            # A row that is too cheap to measure has no fit, which counts as a miss.
            exponent, (low, high) = fit["exponent"] or nan, fit["exponent_ci"] or (nan, nan)
            misses += not least < exponent < most
            print(
                f"| `{pipeline}` | `{name}` | {least} to {most} | {exponent:.2f} "
                f"| {low:.2f} to {high:.2f} | {fit['points'][-1]['ops']:,} | {seconds:.0f} s |",
                flush=True,
            )
    sys.exit(f"{misses} are out of their range" if misses else None)


if __name__ == "__main__":
    main()
