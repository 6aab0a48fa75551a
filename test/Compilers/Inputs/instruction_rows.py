"""Says whether the arms have nearly the same instructions, and lists the candidate's rows."""

import json
import sys
from pathlib import Path

kernels = json.loads(Path(sys.argv[1]).read_text())["kernels"]
for kernel in sorted(kernels, key=lambda kernel: kernel["index"]):
    old, new = kernel["baseline"]["instructions"], kernel["candidate"]["instructions"]
    print(
        f"{kernel['name']}: the arms", "agree" if abs(old / new - 1) < 0.02 else "differ", old, new
    )
    for row in kernel["ledger"]["rows"]:
        assert 0 < row["instructions"] < new, row
        print(f"{row['rule']} in {row['pass']}: {row['attempts']} calls")
