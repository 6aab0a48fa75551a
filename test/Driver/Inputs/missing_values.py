"""In each command, puts random options right after ones that need a value."""

import random
import re
import subprocess

COMMANDS = ["suite", "tune", "cache", "kernels", "sweep", "gemm", "rules", "growth", "fuzz", "run"]
COMMANDS += ["report", "diff", "merge"]


def run(*words):
    return subprocess.run(["rewrite-bench", *words], capture_output=True, text=True)


choice = random.Random(1)
for command in [[], *([name] for name in COMMANDS)]:
    options = re.findall(r"^  (--?[\w-]+)( \S)?", run(*command, "--help").stdout, re.M)
    needy = [name for name, value in options if value and name != "--opt-arg"]
    for _ in range(4):
        first = choice.choice(needy)
        name, value = choice.choice(options)
        # As in mlir-opt, one dash will do.
        second = "-" * choice.randint(1, 2) + name.lstrip("-") if name != "-I" else "-Ifolder"
        second += choice.choice(["", "=1"]) if value else ""
        result = run(*command, first, second, "model.mlir")
        assert result.returncode == 2 and f"{first} has no value" in result.stderr, result
