#!/usr/bin/env python3
"""Imports the LNT export into a new instance of LNT itself, and reads its database back.

Needs `pip install llvm-lnt`. Two models are measured at each of three commits, whose hashes do
not sort in the order of their runs.
"""

import argparse
import json
import math
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import Any

from tool import DEFAULT_TOOL

ROOT = Path(__file__).resolve().parents[1]
MODELS = [ROOT / "test/Inputs/add.mlir", ROOT / "test/Inputs/long-sum.mlir"]
COMMITS = ["f9e8d7c6b5", "0123456789", "a55b44c33d"]
OPTIONS = ["--device=cpu", "--sampling-time=0.1", "--time-kernels", "--measure=memory"]

SAMPLES = """
SELECT t.Name, max(s.execution_time), count(s.compile_time), max(s.mem_bytes)
FROM NT_Sample s JOIN NT_Test t ON t.ID = s.TestID WHERE s.RunID = ? GROUP BY t.Name"""
ORDERS = "SELECT ID, NextOrder, PreviousOrder, llvm_project_revision FROM NT_Order"


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def check_samples(database: sqlite3.Connection, run_id: int, report: dict[str, Any]) -> None:
    stored = {name: figures for name, *figures in database.execute(SAMPLES, [run_id])}
    assert len(stored) == 2 * len(report["kernels"]), stored
    for kernel in report["kernels"]:
        for arm in "baseline", "candidate":
            name = f"{Path(report['model']).name}/{kernel['name']}/{arm}"
            seconds, workers, peak = stored[name]
            assert math.isclose(seconds * 1e9, kernel[arm]["run_ns"]), name
            assert workers == len(kernel["samples"][f"{arm}_ns"]), name
            assert peak == kernel[arm]["peak_bytes"], name


def list_revisions(database: sqlite3.Connection) -> list[str]:
    """In the order that LNT gave them, which it stores as a linked list."""
    orders = {row[0]: row[1:] for row in database.execute(ORDERS)}
    (at,) = (key for key, (_, previous, _) in orders.items() if previous is None)
    revisions = []
    while at is not None:
        at, _, revision = orders[at]
        revisions.append(revision)
    return revisions


def check(tool: str, lnt: str, folder: Path, gives_order: bool) -> None:
    run(lnt, "create", folder)
    saved, export = folder / "report.json", folder / "export.json"
    reports = []
    for place, commit in enumerate(COMMITS):
        for model in MODELS:
            tags = ["--commit", commit, *(["--order", str(9 + place)] if gives_order else [])]
            run(tool, model, *OPTIONS, *tags, "--json", saved, "--export", f"lnt={export}")
            run(lnt, "import", folder, export, "--no-email")
            reports.append(json.loads(saved.read_text()))
        # Time stamps are in whole seconds.
        time.sleep(1)

    with closing(sqlite3.connect(folder / "data/lnt.db")) as database:
        runs = [row[0] for row in database.execute("SELECT ID FROM NT_Run ORDER BY ID")]
        for run_id, report in zip(runs, reports, strict=True):
            check_samples(database, run_id, report)
        revisions = list_revisions(database)
    order = list(dict.fromkeys(revision.split("-")[-1] for revision in revisions))
    assert order == (["9", "10", "11"] if gives_order else COMMITS), revisions
    print(f"{len(runs)} runs are kept with their times, in the order {', '.join(order)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", default=DEFAULT_TOOL)
    parser.add_argument("--lnt", default="lnt")
    args = parser.parse_args()
    for gives_order in False, True:
        with tempfile.TemporaryDirectory() as scratch:
            check(args.tool, args.lnt, Path(scratch, "instance"), gives_order)


if __name__ == "__main__":
    main()
