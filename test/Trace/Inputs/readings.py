"""Usage: readings.py REPORT.json...

Prints how each kernel's figures grew from the baseline, and checks that its rows add up. Kernels
that are in several of the reports must have the same figures in each.
"""

import json
import sys
from pathlib import Path

seen: dict[str, object] = {}
for path in sys.argv[1:]:
    for kernel in json.loads(Path(path).read_text())["kernels"]:
        name, old, new = kernel["name"], kernel["baseline"], kernel["candidate"]
        rows = []
        for arm, ledger in ((old, kernel["baseline_ledger"]), (new, kernel["ledger"])):
            if arm["instructions"] is not None:
                own = {(row["pass"], row["rule"]): row["instructions"] for row in ledger["rows"]}
                assert sum(own.values()) == arm["instructions"], (name, own)
                rows.append(own)
        fields = [field for field in ("instructions", "peak_bytes") if new[field] is not None]
        figures = [(old[field], new[field]) for field in fields], rows
        if name not in seen:
            print(name, *(f"{field}{new[field] - old[field]:+}" for field in fields))
        assert seen.setdefault(name, figures) == figures, f"{name} differs in {path}"
