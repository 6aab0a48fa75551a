"""Every command takes every flag of flags.txt, and every value of a flag with choices."""

import subprocess
from pathlib import Path

SAMPLES = {"N": "300", "I/N": "1/2", "NAME=N": "m=1", "NAME=FILE": "x=x.npy"}
SAMPLES |= dict.fromkeys(["FACTOR", "MS", "PERCENT", "SECONDS", "X"], "1.5")
FORMATS = ["markdown", "json"]
REPORT_FORMATS = ["html", "csv", "lnt", "trace", "bencher", "github-action-benchmark"]

for paragraph in Path(__file__).with_name("flags.txt").read_text().strip().split("\n\n"):
    command, *flags = paragraph.split()
    words = [] if command == "default" else [command]
    for flag in flags:
        name, _, value = flag.partition("=")
        if name == "--export":
            formats = FORMATS + ([] if command == "diff" else REPORT_FORMATS)
            words += [f"--export={format}=file.{format}" for format in formats]
        elif value.islower():
            words += [f"{name}={choice}" for choice in value.split("|")]
        else:
            words += [name, SAMPLES.get(value, name[2:])] if value else [name]
    # Flags are taken in order, so only the last may be refused.
    result = subprocess.run(["rewrite-bench", *words, "--last"], capture_output=True, text=True)
    assert result.returncode == 2 and "'--last'" in result.stderr, (command, result.stderr)
