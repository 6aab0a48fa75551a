"""What the `kernels` command wrote in time-kernels.test."""

import json
from pathlib import Path
from statistics import mean

report, grown, nothing = (
    json.loads(Path(f"{name}.json").read_text()) for name in ("nodes", "grown", "nothing")
)
kernels = {kernel["name"]: kernel for kernel in report["kernels"]}
assert [node["index"] for node in report["nodes"]] == list(range(len(report["nodes"])))
for node in report["nodes"]:
    assert node["number"] == 4
    assert len(node["repeats_ns"]) == len(node["baseline_repeats_ns"]) == 3
    if node["kind"] == "kernel":
        arm = kernels[node["kernel"]]["candidate"]
        assert len(arm["run"]["samples_ns"]) == 12
        assert abs(mean(node["repeats_ns"]) / arm["run_ns"] - 1) < 1e-9
    else:
        assert node["repeats_ns"] == [0, 0, 0]
# Two for each term of the classifier, and one for each bias.
assert kernels["r_2_10_48"]["run"]["flops"] == 2 * 10 * (2 * 48 + 1)

(node,) = grown["nodes"]
assert node["number"] > 1
assert node["number"] * node["repeats_ns"][0] >= 0.4999e6
assert grown["kernels"][0]["candidate"]["run_ns"] is None

assert nothing["kernels"] == []
assert nothing["nodes"][0]["repeats_ns"] == [0]
