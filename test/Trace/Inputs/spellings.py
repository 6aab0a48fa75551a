"""Seeded spellings of pipelines must do to a file what mlir-opt's flags do."""

import json
import random
import socket
import subprocess
import sys
from pathlib import Path
from typing import Any

# Some run on any op, some only on a module, and some only on a function.
PASSES = [
    ("cse", ""),
    ("canonicalize", "top-down=false max-iterations=2"),
    ("symbol-dce", ""),
    ("affine-loop-tile", "tile-sizes=2,4"),
    ("affine-loop-normalize", ""),
    ("affine-super-vectorize", "virtual-vector-size=4"),
    ("buffer-deallocation-pipeline", ""),
]
path = sys.argv[1]
ours, theirs = socket.socketpair()
worker = subprocess.Popen(["sh", "-c", "exec rewrite-bench --worker 3<&0"], stdin=theirs)
theirs.close()
lines = ours.makefile()
next(lines)


def call(verb: str, **body: object) -> Any:
    ours.sendall(json.dumps({"verb": verb, "body": body}).encode() + b"\n")
    reply = next(reply for reply in map(json.loads, lines) if "event" not in reply)
    assert "ok" in reply, (body, reply)
    return reply["ok"]


def run_opt(*flags: str) -> str:
    command = ["mlir-opt", path, "--mlir-print-local-scope", *flags]
    return subprocess.check_output(command, text=True).strip()


call("setup", pass_plugins=[], dialect_plugins=[], cold=False)
choice = random.Random(1)
for _ in range(10):
    passes = choice.sample(PASSES, choice.randint(1, 3))
    gap = choice.choice(["", " ", "\n\t"])
    text = f"{gap},{gap}".join(f"{name}{gap}{{{own}}}" if own else name for name, own in passes)
    if choice.random() < 0.6:
        text = f"{gap}builtin.module{gap}({gap}{text}{gap}){gap}"
    expected = run_opt(*(f"--{name}={own}" for name, own in passes))
    assert call("lower", pipeline=text, key="k", ir=Path(path).read_text())["ir"] == expected, text
    assert run_opt("--pass-pipeline", call("spell_out", pipeline=text, key="")) == expected, text

siblings = "builtin.module(cse),builtin.module(cse)"
assert call("spell_out", pipeline=siblings, key="") == f"builtin.module({siblings})"
ours.shutdown(socket.SHUT_WR)
assert worker.wait() == 0
