#!/usr/bin/env python3
"""Times how long the models of bench/export_models.py take to outline, rank and check."""

import argparse
import json
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

from tool import DEFAULT_TOOL

TO_LINALG = {
    "resnet50.linalg.mlir": "",
    "minilm.tosa.mlir": (
        "func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor),"
    ),
}
TO_LLVM = (
    "one-shot-bufferize{bufferize-function-boundaries "
    "function-boundary-type-conversion=identity-layout-map},convert-linalg-to-loops,"
    "expand-strided-metadata,lower-affine,convert-scf-to-cf,convert-math-to-llvm,"
    "convert-math-to-libm,convert-to-llvm,reconcile-unrealized-casts"
)


def arms(pipelines: str, to_linalg: str) -> list[str]:
    """Down to LLVM, the candidate also fuses elementwise ops."""
    if pipelines == "default":
        return []
    fused = f"{to_linalg}linalg-fuse-elementwise-ops,canonicalize,cse,{TO_LLVM}"
    return ["--baseline", to_linalg + TO_LLVM, "--candidate", fused]


def measure(command: list[str]) -> str:
    with tempfile.NamedTemporaryFile(suffix=".json") as saved:
        start = time.monotonic()
        subprocess.run([*command, "--json", saved.name], stdout=subprocess.DEVNULL, check=True)
        seconds = time.monotonic() - start
        report = json.loads(Path(saved.name).read_text())
    kernels = report["kernels"]
    checks = Counter(kernel["check"]["status"] for kernel in kernels)
    phases = report["summary"]["seconds"]
    cells = [
        f"{sum(kernel['count'] for kernel in kernels)}, {len(kernels)} distinct",
        ", ".join(f"{count} {status}" for status, count in checks.items()),
        *(f"{phases[phase]:.0f} s" for phase in ("schedule", "sample", "compare")),
        f"{seconds:.0f} s",
    ]
    return " | ".join(cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where bench/export_models.py put the models")
    parser.add_argument("--tool", default=DEFAULT_TOOL)
    options, flags = parser.parse_known_args()
    print("| model | pipelines | kernels | check | reading | sampling | checking | in all |")
    print("| --- " * 8 + "|")
    for name, to_linalg in TO_LINALG.items():
        for pipelines in ("default", "to LLVM"):
            command = [options.tool, str(options.folder / name), "--outline", *flags]
            row = measure(command + arms(pipelines, to_linalg))
            print(f"| {name} | {pipelines} | {row} |", flush=True)


if __name__ == "__main__":
    main()
