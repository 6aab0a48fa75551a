"""Prints the points of a growth report, or with a limit, the report with known points."""

import json
import sys

report = json.load(sys.stdin)
if len(sys.argv) == 1:
    for fit in sorted(report["growth"], key=lambda f: (f["kernel"], f["pass"], f["rule"] or "")):
        ops = [point["ops"] for point in fit["points"]]
        print(fit["kernel"], fit["pass"], fit["rule"], ops, fit["layout"], fit["note"], sep=" | ")
    sys.exit()

curves = {
    "Linear": lambda n: 5e4 + 300 * n,
    "<b>Square</b>": lambda n: 300 * n + 2 * n * n,
    "=Cheap": lambda n: n * n / 1e6,
}
report["gates"]["max_exponent"] = float(sys.argv[1])
report["growth"] = [
    {
        "kernel": report["kernels"][0]["name"],
        "pass": "some-pass",
        "rule": rule,
        "points": [{"copies": 2**k, "ops": 4 * 2**k, "ns": curve(4 * 2**k)} for k in range(12)],
    }
    for rule, curve in curves.items()
]
json.dump(report, sys.stdout)
