"""run_page.py PAGE: runs the commands that a page of the manual shows, and prints their output.

An `sh` block has commands. In a `console` block they follow "$ ", each with its output, in which
"…" stands for anything. A command must exit with 0, unless `echo $?` follows it with another code.
Its output must have the shape that the page shows, but may have other numbers.
"""

import re
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

# These would run the tests themselves. test/Install/dev.test covers the script.
SKIPPED = {"tools/dev build", "tools/dev test"}

# The last value of an option wins, so appending these makes a command quick. `--verbose` keeps
# every column of a table, whatever the width of its numbers.
APPENDED = {
    r"rewrite-bench (?!rules|fuzz|.*--counts)": "--device cpu --sampling-time 0.01 --verbose",
    r"rewrite-bench resnet50": "--batch 1 --kernel fc",
    r"rewrite-bench .*--time-kernels": "--kernel conv1 --warmup 0 --reps 2",
    r"rewrite-bench fuzz": "--count 20",
}

# One command, with its continued lines or its here-document.
COMMAND = r".*<<'END'\n(?:.*\n)*?END\n|(?:.*\\\n)*.+\n"


@dataclass
class Example:
    command: str
    shown: list[str] = field(default_factory=list)
    exit_code: int = 0


def read_examples(page: str) -> list[Example]:
    examples: list[Example] = []
    for kind, block in re.findall(r"^```(sh|console)\n(.*?)^```$", page, flags=re.M | re.S):
        if kind == "sh":
            commands = re.findall(COMMAND, block)
            examples += [Example(re.sub(r" +# .*\n$", "", text).strip()) for text in commands]
            continue
        for command, output in re.findall(rf"^\$ ({COMMAND})((?:(?!\$ ).*\n)*)", block, flags=re.M):
            if command == "echo $?\n":
                examples[-1].exit_code = int(output)
            else:
                examples.append(Example(command.replace("\\\n", "").strip(), output.splitlines()))
    return examples


def words(line: str) -> list[str]:
    return re.findall(r"\b[A-Za-z][\w-]*", line)


def timed_shape(lines: list[str]) -> list[list[str]]:
    """What no timing changes: the tables' headings, and the first word of each other line."""
    *paragraphs, conclusion = re.split(r"\n…?\n", "\n".join(lines))
    shape = []
    for paragraph in paragraphs:
        for line in paragraph.splitlines():
            if line.startswith("kernel "):
                shape.append(words(line))
                break
            if re.match(r"(?!exceeded|unclear)[A-Za-z]", line):
                shape.append(words(line)[:1])
    return [*shape, words(conclusion.splitlines()[-1])[:1]]


def is_subsequence(part: list[str], whole: list[str]) -> bool:
    rest = iter(whole)
    return all(word in rest for word in part)


def run(example: Example) -> None:
    command = re.sub(r"^tools/dev run", "rewrite-bench", example.command)
    command += "".join(f" {more}" for start, more in APPENDED.items() if re.match(start, command))
    result = subprocess.run(["bash", "-ec", command], stdout=subprocess.PIPE, encoding="utf-8")
    print(f"$ {command}\n{result.stdout}", flush=True)

    # So few samples may be too few to fail a gate on time.
    may_pass = example.exit_code == 4 and "--max-slowdown" in command
    if result.returncode != example.exit_code and not (may_pass and result.returncode == 0):
        sys.exit(f"exit code {result.returncode}, not {example.exit_code}: {command}")

    is_timed = example.shown and "--sampling-time" in command
    shape = timed_shape(example.shown) if is_timed else map(words, example.shown)
    printed = map(words, result.stdout.splitlines())
    for wanted in filter(None, shape):
        if not any(line[:1] == wanted[:1] and is_subsequence(wanted, line) for line in printed):
            sys.exit(f"no line like '{' '.join(wanted)}' in its place: {command}")


# A command that is shown again with its output runs once.
examples = read_examples(Path(sys.argv[1]).read_text("utf-8"))
for command, example in {example.command: example for example in examples}.items():
    if command not in SKIPPED:
        run(example)
