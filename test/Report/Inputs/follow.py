"""Runs a command as on a narrow terminal, and then pastes the command that it ends with.

Prints the conclusion, and both exit codes. Fails if a line is too wide, or if the JSON has another
conclusion.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

os.environ.pop("COLUMNS", None)
first = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, text=True)
*lines, last = first.stdout.splitlines()
for line in lines:
    assert len(line) <= 100 or line.startswith(("Next", "test ", "report ", "input ")), line
conclusion = first.stdout.rstrip().rpartition("\n\n")[2]
if "--json" in sys.argv:
    stored = json.loads(Path(sys.argv[sys.argv.index("--json") + 1]).read_text())
    assert stored.get("summary", stored)["conclusion"] == conclusion
print(conclusion)
second = subprocess.run(["sh", "-c", last.partition(": ")[2]], stdout=subprocess.DEVNULL)
print(f"exits {first.returncode}, then {second.returncode}")
