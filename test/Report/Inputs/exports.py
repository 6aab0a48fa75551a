"""Each export has what its consumer's documentation asks for, and the report's figures."""

import csv
import json
from datetime import datetime
from math import isclose
from pathlib import Path


def load(name):
    return json.loads(Path(name).read_text())


(kernel,) = load("report.json")["kernels"]
candidate_ns = kernel["candidate"]["lower_ns"]

with open("out.csv", newline="") as file:
    (row,) = csv.DictReader(file)
assert row["layers"] == "'" + kernel["layers"][0] and row["label"] == "'@team <b>"
assert isclose(float(row["pct_change"]), kernel["pct_change"])

# customSmallerIsBetter: an array of {name, unit, value, range?, extra?}.
entries = load("action.json")
for entry in entries:
    assert {"name", "unit", "value"} <= set(entry) <= {"name", "unit", "value", "range", "extra"}
    assert isinstance(entry["value"], int | float) and isinstance(entry.get("range", ""), str)
values = {entry["name"]: entry["value"] for entry in entries}
assert len(values) == len(entries)
assert values["model.mlir/E_100/ratio"] == kernel["ratio"]
assert values["model.mlir/E_100/candidate/time"] == candidate_ns
assert {"model.mlir/total/ratio", "model.mlir/geomean/ratio"} <= set(values)

# Bencher: benchmark -> measure -> {value, lower_value?, upper_value?}, latency in nanoseconds.
benchmarks = load("bencher.json")
for measures in benchmarks.values():
    for metric in measures.values():
        assert {"value"} <= set(metric) <= {"value", "lower_value", "upper_value"}
latency = benchmarks["model.mlir/E_100/candidate"]["latency"]
assert latency["lower_value"] <= latency["value"] == candidate_ns <= latency["upper_value"]

# LNT: format 2, with the order field and the metrics of the nts suite, in seconds.
lnt = load("lnt.json")
assert lnt["format_version"] == "2" and lnt["machine"]["name"]
assert lnt["run"]["llvm_project_revision"] == "1234"
datetime.strptime(lnt["run"]["start_time"], "%Y-%m-%dT%H:%M:%S")
baseline, candidate = lnt["tests"]
assert set(candidate) == {"name", "compile_time", "compile_status", "execution_status"}
assert candidate["name"] == "model.mlir/E_100/candidate" and candidate["compile_status"] == 0
assert len(candidate["compile_time"]) == len(kernel["samples"]["candidate_ns"])
for seconds, times in zip(
    candidate["compile_time"], kernel["samples"]["candidate_ns"], strict=True
):
    assert min(times) * 0.999 <= seconds * 1e9 <= max(times) * 1.001

# Trace events: complete events, in microseconds.
slices = [event for event in load("trace.json")["traceEvents"] if event.get("cat") == "lowering"]
assert [(event["name"], event["tid"], event["ts"]) for event in slices] == [
    ("E_100", 1, 0),
    ("E_100", 2, 0),
]
assert all(event["ph"] == "X" for event in slices)
assert isclose(slices[1]["dur"], candidate_ns / 1e3, abs_tol=1e-3)
