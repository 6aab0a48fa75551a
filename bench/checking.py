#!/usr/bin/env python3
"""Measures how long 100 small functions take to check, as a ratio to another build."""

import argparse
import resource
import subprocess
import tempfile
from pathlib import Path
from statistics import median

from tool import DEFAULT_TOOL

# The default candidate changes all but the loop. `N` stands for a function's number.
KINDS = [
    """(%x: i32, %y: i32) -> i32 {
  %n = arith.constant N : i32
  %zero = arith.constant 0 : i32
  %0 = arith.muli %x, %n : i32
  %1 = arith.addi %0, %zero : i32
  %2 = arith.xori %1, %y : i32
  return %2 : i32""",
    """(%x: tensor<Nx8xf32>, %y: tensor<Nx8xf32>) -> tensor<Nx8xf32> {
  %0 = arith.mulf %x, %y : tensor<Nx8xf32>
  %1 = arith.mulf %x, %y : tensor<Nx8xf32>
  %2 = arith.addf %0, %1 : tensor<Nx8xf32>
  return %2 : tensor<Nx8xf32>""",
    """(%x: memref<Nxf32>, %y: memref<Nxf32>) {
  affine.for %i = 0 to N {
    %0 = affine.load %x[%i] : memref<Nxf32>
    %1 = arith.mulf %0, %0 : f32
    affine.store %1, %y[%i] : memref<Nxf32>
  }
  return""",
    """(%a: tensor<8xNxf32>, %b: tensor<Nx4xf32>, %c: tensor<8x4xf32>) -> tensor<8x4xf32> {
  %unused = tensor.empty() : tensor<8x4xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<8xNxf32>, tensor<Nx4xf32>)
      outs(%c : tensor<8x4xf32>) -> tensor<8x4xf32>
  return %0 : tensor<8x4xf32>""",
]


def cpu_seconds(tool: str, model: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([tool, model, "--counts", "--require-check"], stdout=subprocess.PIPE, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", default=DEFAULT_TOOL)
    parser.add_argument("--against", required=True, help="the other build")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "functions.mlir"
        bodies = (KINDS[n % len(KINDS)].replace("N", str(n)) for n in range(2, 102))
        model.write_text("".join(f"func.func @f{i}{body}\n}}\n" for i, body in enumerate(bodies)))
        pairs = [
            (cpu_seconds(options.tool, model), cpu_seconds(options.against, model))
            for _ in range(options.rounds)
        ]
    ratio = median(ours / theirs for ours, theirs in pairs)
    print(f"{median(ours for ours, _ in pairs):.1f} s of CPU time, {ratio:.2f} of the other's")


if __name__ == "__main__":
    main()
