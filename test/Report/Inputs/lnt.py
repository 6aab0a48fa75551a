"""Exports edited copies of report.json for LNT, and checks what identifies and orders a run."""

import json
import random
import re
import subprocess
from math import isclose
from pathlib import Path

REPORT = json.loads(Path("report.json").read_text())


def export(*options, **fields):
    command = ["rewrite-bench", "report", "-", "--export", "lnt=-", *options]
    return json.loads(subprocess.check_output(command, input=json.dumps(REPORT | fields).encode()))


def revision(**fields):
    return export(order=None, **fields)["run"]["llvm_project_revision"]


lnt = export()
assert lnt["machine"]["name"] == "ci__add.mlir"
assert (lnt["run"]["llvm_project_revision"], lnt["run"]["commit"]) == ("12", "9f2c1ab")
for test, arm in zip(lnt["tests"], ["baseline", "candidate"], strict=True):
    assert isclose(test["execution_time"] * 1e9, REPORT["kernels"][0][arm]["run_ns"])
lnt = export("--machine", "other", "--order", "13")
assert lnt["machine"]["name"] == "other__add.mlir" and lnt["run"]["llvm_project_revision"] == "13"

REPORT["summary"]["seconds"]["total"] = 61.0
for time in "2026-01-31T23:59:00Z", "2026-02-01T05:29:00+05:30":
    run = export(timestamp=time, order=None, commit=None)["run"]
    assert (run["start_time"], run["end_time"]) == ("2026-01-31T23:59:00", "2026-02-01T00:00:01")
    assert run["llvm_project_revision"] == "20260131235900"

for commit in "1234", "r98765", "v1.10.2", "llvmorg-22-init-1234-gabcdef0":
    assert revision(commit=commit) == commit

choice = random.Random(1)
commits = [f"{choice.getrandbits(160):040x}"[: choice.choice([7, 12, 40])] for _ in range(8)]
commits += ["1234567", "deadbee", "0a1b2c3-dirty", "main", ""]
choice.shuffle(commits)
keys = []
for day, commit in enumerate(commits, start=1):
    text = revision(commit=commit, timestamp=f"2026-03-{day:02}T12:00:00Z")
    keys.append([int(number) for number in re.findall(r"\d+", text)])
assert keys == sorted(keys), keys

runs = [{}, {"model": "b.mlir"}, {"model": "é" * 300}, {"model": "é" * 301}]
runs += [{"shard": {"index": index, "count": 2}} for index in (1, 2)]
for option in {"batch": 2}, {"dim": {"m": 2}}, {"precision": "f16"}:
    runs.append({"options": REPORT["options"] | option})
machines = {export(**fields)["machine"]["name"] for fields in runs}
assert len(machines) == len(runs) and max(map(len, machines)) <= 256, machines
assert export(model="another/folder/add.mlir")["machine"]["name"] == "ci__add.mlir"
