"""Prints the rows of a report's ledger, by name."""

import json
import sys
from pathlib import Path

rows = json.loads(Path(sys.argv[1]).read_text())["summary"]["ledger"]["rows"]
fields = ("attempts", "hits", "ops_removed", "false_successes", "false_failures")
for row in sorted(rows, key=lambda row: (row["pass"], row["rule"] or "")):
    print(f"{row['pass']}/{row['rule']}:", *(f"{f}={row[f]}" for f in fields if row[f] is not None))
