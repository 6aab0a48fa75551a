#!/usr/bin/env python3
"""Counts the machine instructions in the main loop of each staged CUDA kernel.

It needs no GPU: ptxas assembles what `--emit ptx` prints, and nvdisasm reads the result.
PyPI has nvdisasm as nvidia-cuda-nvdisasm. Other arguments go to rewrite-bench.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tool import DEFAULT_TOOL

# A loop's length is given for this many products of each kind.
PRODUCTS = {"FFMA": 512, "HMMA": 32}
ACCESS_BYTES = {"U8": 1, "S8": 1, "U16": 2, "S16": 2, "64": 8, "128": 16}
COLUMNS = (
    "precision", "kernel", "layer", "loop", "per", "loads first", "moves",
    "store bytes", "registers", "spilled", "blocks",
)  # fmt: skip


@dataclass
class Assembly:
    """The entry point `kernel` of one module."""

    opcodes: list[str]
    loops: list[range]
    registers: int
    spilled: int


def find_program(name: str) -> str:
    wheels = Path(sysconfig.get_path("purelib")).glob("nvidia/*/bin")
    toolkit = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"), "bin")
    folders = [os.environ["PATH"], str(toolkit), *map(str, wheels)]
    return shutil.which(name, path=os.pathsep.join(folders)) or sys.exit(f"cannot find {name}")


def assemble(ptx: str, architecture: str) -> Assembly:
    with tempfile.TemporaryDirectory() as folder:
        source, binary = Path(folder, "kernel.ptx"), Path(folder, "kernel.cubin")
        source.write_text(ptx)
        command = [find_program("ptxas"), "-v", "-e", "kernel", "-arch", architecture]
        log = subprocess.check_output(
            [*command, source, "-o", binary], stderr=subprocess.STDOUT, text=True
        )
        listing = subprocess.check_output([find_program("nvdisasm"), "-c", binary], text=True)
    [registers] = re.findall(r"Used (\d+) registers", log)
    spilled = sum(map(int, re.findall(r"(\d+) bytes spill stores", log)))
    result = Assembly([], [], int(registers), spilled)

    labels: dict[str, int] = {}
    statement = r"^(\.L\w+):|^\s+/\*[0-9a-f]+\*/\s+(?:@\S+\s+)?([A-Z][\w.]*)(?:.*`\((\.L\w+)\))?"
    for label, opcode, target in re.findall(statement, listing, re.MULTILINE):
        if label:
            labels[label] = len(result.opcodes)
        elif opcode != "NOP":
            result.opcodes.append(opcode)
            if opcode.startswith("BRA") and target in labels:
                result.loops.append(range(labels[target], len(result.opcodes)))
    return result


def bytes_of(opcode: str) -> int:
    return next((ACCESS_BYTES[part] for part in opcode.split(".") if part in ACCESS_BYTES), 4)


def describe(ptx: str, architecture: str) -> list[str]:
    """The columns from `loop` on. A kernel of few steps has no loop, since it is unrolled."""
    code = assemble(ptx, architecture)
    product = "HMMA" if "mma.sync" in ptx else "FFMA"
    bodies = [[code.opcodes[i].split(".")[0] for i in loop] for loop in code.loops]
    body = max(bodies, key=lambda each: each.count(product), default=[])
    loop = ["-"] * 4
    if count := body.count(product):
        loads = [i for i, opcode in enumerate(body) if opcode in ("LDG", "LDGSTS")]
        # The last product of the first quarter, by which time the loads must be under way.
        early = [i for i, opcode in enumerate(body) if opcode == product][count // 4]
        loop = [
            f"{len(body) * PRODUCTS[product] / count:.0f}",
            f"{PRODUCTS[product]} {product}",
            "yes" if loads and loads[-1] < early else "no",
            str(
                sum(
                    code.opcodes[i].startswith(("MOV", "IMAD.MOV"))
                    for i in code.loops[bodies.index(body)]
                )
            ),
        ]
    narrowest = min(bytes_of(opcode) for opcode in code.opcodes if opcode.startswith("STG"))
    [threads] = re.findall(r"\.maxntid (\d+)", ptx)[:1]
    blocks = 65536 // (int(threads) * -(-code.registers // 8) * 8)
    return [*loop, *map(str, (narrowest, code.registers, code.spilled, blocks))]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--tool", default=DEFAULT_TOOL)
    parser.add_argument("--model", default="resnet50")
    parser.add_argument("--gpu-arch", default="sm_90")
    parser.add_argument("--precision", action="append", help="repeats; default: f32, tf32, f16")
    args, others = parser.parse_known_args()

    print("|", " | ".join(COLUMNS), "|\n|" + " --- |" * len(COLUMNS))
    for precision in args.precision or ["f32", "tf32", "f16"]:
        command = [args.tool, args.model, "--emit", "ptx", "--gpu-arch", args.gpu_arch]
        text = subprocess.check_output([*command, "--precision", precision, *others], text=True)
        staged = [
            ptx
            for ptx in text.split("// -----\n")
            if "mma.sync" in ptx or ptx.count("fma.rn") >= 128
        ]
        with ThreadPoolExecutor() as pool:
            for ptx, cells in zip(
                staged, pool.map(lambda ptx: describe(ptx, args.gpu_arch), staged), strict=True
            ):
                [(name, layer)] = re.findall(r"\A// (\S+) count=\d+ layer=(.*)", ptx)
                print("|", " | ".join([precision, name, layer, *cells]), "|", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
