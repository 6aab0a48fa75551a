"""run.py BUILD READER [SECONDS [OPTION...]]: seeds a corpus in BUILD/fuzz, and fuzzes READER."""

import json
import os
import re
import struct
import subprocess
import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
build, reader = Path(sys.argv[1]).resolve(), sys.argv[2]
seconds = sys.argv[3] if len(sys.argv) > 3 else "600"


def npy():
    for descr, order, shape, size in [
        ("<f4", False, (2, 3), 24),
        (">i2", True, (2, 2, 2), 16),
        ("|b1", False, (), 1),
    ]:
        header = repr({"descr": descr, "fortran_order": order, "shape": shape}).encode()
        yield b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + bytes(range(size))
        yield b"\x93NUMPY\2\0" + struct.pack("<I", len(header)) + header + bytes(range(size))


def safetensors():
    for dtype, size in [("F32", 16), ("BF16", 8), ("F64", 32)]:
        entries = {
            "__metadata__": {"format": "pt"},
            "w": {"dtype": dtype, "shape": [2, 2], "data_offsets": [0, size]},
            "i": {"dtype": "BOOL", "shape": [3], "data_offsets": [size, size + 3]},
        }
        header = json.dumps(entries).encode()
        yield struct.pack("<Q", len(header)) + header + bytes(range(size + 3))


def csv():
    text = 'Title\r\nm,k,n,,b,m,k,n\r\n"64",12.00,147,"a ""b""",2,3,4,5\n'
    yield from (text.encode(), text.encode("utf-16"), ("sep=;\n" + text.replace(",", ";")).encode())


def shorten(text):
    saved = json.loads(text)
    del saved["kernels"][2:]
    saved["summary"]["ledger"] = None
    for kernel in saved["kernels"]:
        kernel["ir"] = kernel["baseline"]["ir"] = kernel["candidate"]["ir"] = kernel["key"] = ""
        del (kernel["steps"] or [])[1:]
        del (kernel["ledger"] or {"rows": []})["rows"][3:]
    return json.dumps(saved, separators=(",", ":")).encode()


def report():
    model = [TESTS / "Inputs/add.mlir", "--device", "cpu", "--json", "-"]
    quick = ["--sampling-time", "0.001", "--reps", "2"]
    for arguments in (
        [*model, "--counts", "--prove", "--max-ops", "1"],
        [*model, TESTS / "Inputs/long-sum.mlir", *quick, "--time-kernels", "--max-slowdown", "5"],
        ["kernels", *model, "--arm", "both", "--reps", "2"],
    ):
        result = subprocess.run([build / "bin/rewrite-bench", *arguments], capture_output=True)
        yield shorten(result.stdout)
    yield shorten((TESTS / "Report/Inputs/schema-1.json").read_bytes())


def field(number, contents):
    """A field of bytes, in protobuf's encoding."""
    size, length = len(contents), b""
    while size > 127:
        length, size = length + bytes([size & 127 | 128]), size >> 7
    return bytes([number << 3 | 2]) + length + bytes([size]) + contents


def onnx():
    for path in Path("/usr/share/libonnx-testdata/data").glob("*/*/model.onnx"):
        # Small inputs become initializers, since many of them decide a shape.
        inputs = [tensor.read_bytes() for tensor in sorted(path.parent.glob("*_0/input_*.pb"))]
        graph = b"".join(field(5, tensor) for tensor in inputs[1:] if len(tensor) < 100)
        if path.stat().st_size < 4096:
            yield path.read_bytes() + field(7, graph)


def dialect():
    for path in TESTS.glob("**/*.mlir"):
        for part in re.split(r"^// ?---.*$", path.read_text(), flags=re.M):
            yield re.sub(r"^ *//.*\n", "", part, flags=re.M).encode()


SEEDS = {seeds.__name__: seeds for seeds in (npy, safetensors, csv, report, onnx, dialect)}
if reader not in SEEDS:
    sys.exit(f"the readers are {', '.join(SEEDS)}")

# docs/building.md explains these.
os.environ["ASAN_OPTIONS"] = "allow_user_poisoning=0:use_sigaltstack=0"
folder = build / "fuzz" / reader
(folder / "corpus").mkdir(parents=True, exist_ok=True)
for index, seed in enumerate(SEEDS[reader]()):
    (folder / f"corpus/seed-{index}").write_bytes(seed)
limits = [
    f"-max_total_time={seconds}",
    "-timeout=60",
    "-rss_limit_mb=3000",
    "-print_final_stats=1",
    *sys.argv[4:],
]
command = [build / "bin/fuzz-readers", f"--reader={reader}", *limits, "corpus"]
sys.exit(subprocess.run(command, cwd=folder).returncode)
