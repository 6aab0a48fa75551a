"""Derives a report's figures again from its samples."""

import json
import sys
from math import isclose, sqrt
from pathlib import Path
from statistics import median_high, median_low


def geometric_median(values):
    return sqrt(median_low(values) * median_high(values))


report = json.loads(Path(sys.argv[1]).read_text())
kernels = report["kernels"]
assert report["schema"] == 1
assert len({k["name"] for k in kernels}) == len({k["key"] for k in kernels}) == 16
assert [k["ratio"] for k in kernels] == sorted((k["ratio"] for k in kernels), reverse=True)

for kernel in kernels:
    samples = kernel["samples"]
    ratios = [
        geometric_median([c / b for b, c in zip(*pairs, strict=True)])
        for pairs in zip(samples["baseline_ns"], samples["candidate_ns"], strict=True)
    ]
    assert isclose(kernel["ratio"], geometric_median(ratios))
    assert kernel["ratio_ci"][0] <= kernel["ratio"] <= kernel["ratio_ci"][1]
    assert isclose(
        kernel["ratio"], kernel["candidate"]["lower_ns"] / kernel["baseline"]["lower_ns"]
    )
    assert isclose(kernel["pct_change"], (1 - kernel["ratio"]) * 100)
    assert kernel["count"] == len(kernel["layers"])
    assert kernel["baseline"]["rewrites"] == 0 < kernel["candidate"]["rewrites"]
    assert kernel["check"]["status"] == "match"

for arm in ("baseline", "candidate"):
    total = sum(k["count"] * k[arm]["lower_ns"] for k in kernels)
    assert isclose(report["summary"][arm]["lower_ns"], total)
assert report["summary"]["check"] == "match"
