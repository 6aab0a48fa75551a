"""Prints what kernels[] of a report says about broken passes."""

import json
import sys
from pathlib import Path

for kernel in json.loads(Path(sys.argv[1]).read_text())["kernels"]:
    rows = (kernel["ledger"] or {"rows": []})["rows"]
    costliest = max(rows, key=lambda row: row["rewrite_ns"], default={}).get("pass")
    blame = kernel["blame"] or {}
    facts = [kernel["verdict"], kernel["check"]["status"], kernel["error"], costliest]
    print("json", kernel["name"], *facts, blame.get("pass"), blame.get("rule"))
