#!/usr/bin/env python3
"""Runs every GPU test and benchmark, and writes the results as one Markdown file.

It needs only the built rewrite-bench, and PyTorch and compute-sanitizer for their parts. Each
part ends within ten minutes. One that is run again replaces its own section of the file.
"""

import argparse
import csv
import json
import os
import re
import shlex
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
PART_SECONDS = 570
PRECISIONS = ("f32", "tf32", "f16", "bf16")
# The most that ResNet50 may take after a search, as a multiple of torch.compile's time.
TARGETS = {"f32": 0.9, "tf32": 1.3, "f16": 1.5}
SANITIZERS = ("memcheck", "racecheck", "initcheck", "synccheck")
# Rows for `gemm`, whose launches take from a few microseconds to a millisecond.
PROFILED_GEMMS = (
    "64,64,64,,8,64,64,64",
    "512,512,512,,64,256,196,256",
    "2048,2048,2048,,64,512,49,2048",
)
ON_GPU = ("--device", "cuda")
CHECKED = (*ON_GPU, "--counts", "--require-check")


class Failure(Exception):
    pass


@dataclass
class Part:
    """One part in progress."""

    args: argparse.Namespace
    deadline: float
    failed: bool = False

    def run(self, *command: str) -> str:
        """The command's output. Fails if it does, or if the part's time runs out."""
        print("+", shlex.join(command), file=sys.stderr, flush=True)
        if not shutil.which(command[0]):
            raise Failure(f"there is no {command[0]}")
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, process_group=0
        ) as process:
            try:
                output, errors = process.communicate(timeout=self.deadline - time.monotonic())
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                raise Failure(f"the part's {PART_SECONDS} s ran out") from None
        if process.returncode != 0:
            print(output[-4000:], errors[-4000:], file=sys.stderr, flush=True)
            last = (errors.strip() or output.strip()).rpartition("\n")[2]
            raise Failure(f"exit code {process.returncode}: {last[:300]}")
        return output

    def report(self, *arguments: str) -> Any:
        return json.loads(self.run(self.args.tool, *arguments, *ON_GPU, "--json", "-"))

    def fail(self, failure: Failure) -> str:
        self.failed = True
        return "**failed**: `` " + str(failure).replace("`", "'") + " ``"

    def check(self, name: str, *command: str) -> str:
        """A list item that says whether the command passes."""
        try:
            self.run(*command)
        except Failure as failure:
            return f"- {name}: {self.fail(failure)}"
        return f"- {name}: passed"


def models(part: Part) -> Iterator[str]:
    listed = re.findall(r"^(\S+) .* batch=", part.run(part.args.tool, "models"), re.MULTILINE)
    for model in part.args.model or listed:
        yield part.check(model, part.args.tool, model, *CHECKED)


def precisions(part: Part) -> Iterator[str]:
    tool = part.args.tool
    for precision in PRECISIONS:
        chosen = ("--precision", precision)
        for model in part.args.model or ["resnet50", "mobilenetv2", "bert-base"]:
            yield part.check(f"{model} in {precision}", tool, model, *chosen, *CHECKED)
        fuzz = ("fuzz", "--count", str(part.args.graphs), *chosen, *ON_GPU)
        yield part.check(f"random graphs in {precision}", tool, *fuzz)


def search(part: Part) -> Iterator[str]:
    """Every candidate of a short search must load, run and be right."""
    subject = part.args.model or ["resnet50", "--kernel", "layer3.1.conv?"]
    for precision in PRECISIONS:
        with tempfile.TemporaryDirectory() as folder:
            tune = ("tune", *subject, "--precision", precision, "--strict", *ON_GPU)
            limit = ("--time-limit", str(part.args.search_seconds / 5))
            cache = ("--tuning-cache", f"{folder}/cache")
            yield part.check(precision, part.args.tool, *tune, *limit, *cache)


def sanitizer(part: Part) -> Iterator[str]:
    # Between them, these have each kind of kernel, with tiles that overhang.
    layers = ("conv1", "maxpool", "layer4.0.*", "avgpool", "fc")
    resnet = ["resnet50", "--batch", "2", *(f"--kernel={layer}" for layer in layers)]
    for tool in SANITIZERS:
        watch = ("compute-sanitizer", "--tool", tool, "--target-processes", "all")
        for precision in TARGETS:
            for subject in (["tiny"], resnet):
                command = (part.args.tool, *subject, "--precision", precision, *CHECKED)
                name = f"{tool} on {subject[0]} in {precision}"
                yield part.check(name, *watch, "--error-exitcode", "9", *command)


def beside_torch(precision: str, part: Part) -> Iterator[str]:
    model = [(part.args.model or ["resnet50"])[0], "--precision", precision]

    def graph_ms(*arguments: str) -> float:
        """The median of three runs, each of which checks the model and times its graph."""
        runs = [part.report(*model, "--sampling-time=0.01", *arguments) for _ in range(3)]
        return statistics.median(
            float(run["summary"]["candidate"]["model_run_ns"]) / 1e6 for run in runs
        )

    default = graph_ms()
    yield f"- default actions: {default:.2f} ms"
    with tempfile.TemporaryDirectory() as folder:
        cache = ("--tuning-cache", f"{folder}/cache")
        part.report("tune", *model, *cache, "--time-limit", str(part.args.search_seconds))
        tuned = graph_ms("--tuned", *cache)
    yield f"- after {part.args.search_seconds:g} s of search: {tuned:.2f} ms"
    version, peer = part.run(sys.executable, str(HERE / "torch_peer.py"), precision).split()
    yield f"- `torch.compile` {version}: {float(peer):.2f} ms"
    yield (
        f"- ratios: {default / float(peer):.2f} by default, {tuned / float(peer):.2f} after the"
        f" search, where the target is {TARGETS[precision]}"
    )


def indented(output: str) -> Iterator[str]:
    return ("    " + line for line in output.splitlines())


def cublas(part: Part) -> Iterator[str]:
    gemm = ("gemm", (part.args.model or ["resnet50"])[0], "--beside", "cublas", *ON_GPU)
    timer = ("--warmup", str(part.args.launches // 4), "--reps", str(part.args.launches))
    yield from indented(part.run(part.args.tool, *gemm, *timer))


def profiler(part: Part) -> Iterator[str]:
    """Holds our timer against PyTorch's profiler, on the same calls of cuBLAS."""
    with tempfile.TemporaryDirectory() as folder:
        rows, timed = Path(folder, "rows.csv"), Path(folder, "timed.csv")
        rows.write_text("\n".join(PROFILED_GEMMS), encoding="utf-8")
        part.run(part.args.tool, "gemm", str(rows), "--impl=cublas", *ON_GPU, "--csv", str(timed))
        cells = list(csv.reader(timed.read_text(encoding="utf-8").splitlines()))[1:]
    ours = {",".join(row[at : at + 4]): float(row[at + 4]) * 1e3 for row in cells for at in (0, 7)}
    theirs = json.loads(part.run(sys.executable, str(HERE / "torch_profile.py"), *ours))
    for (shape, own), peer in zip(ours.items(), theirs, strict=True):
        yield f"- {shape}: {own:.2f} µs, and {peer:.2f} µs in PyTorch ({own / peer - 1:+.1%})"


def payback(part: Part) -> Iterator[str]:
    model = (part.args.model or ["resnet50"])[0]
    yield from indented(part.run(part.args.tool, model, "--time-kernels", "--top=40", *ON_GPU))


PARTS: dict[str, Callable[[Part], Iterator[str]]] = {
    "models": models,
    "precisions": precisions,
    "search": search,
    "sanitizer": sanitizer,
    **{f"torch-{precision}": partial(beside_torch, precision) for precision in TARGETS},
    "cublas": cublas,
    "profiler": profiler,
    "payback": payback,
}


def run_part(name: str, args: argparse.Namespace) -> tuple[str, bool]:
    """The text of its section, and whether it failed."""
    start = time.monotonic()
    part, lines = Part(args, start + PART_SECONDS), []
    try:
        lines += [f"On {part.report('tiny', '--counts', '--kernel=fc')['device']['name']}.", ""]
        for line in PARTS[name](part):
            lines.append(line)
    except Failure as failure:
        lines.append("- " + part.fail(failure))
    lines += ["", f"This part took {time.monotonic() - start:.0f} s."]
    return "\n".join(lines), part.failed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", default="rewrite-bench", help="default: the one on the path")
    parser.add_argument("--output", type=Path, default=Path("gpu-results.md"))
    parser.add_argument("--part", action="append", choices=PARTS, help="repeats; default: all")
    parser.add_argument("--model", action="append", help="in place of the usual ones; repeats")
    parser.add_argument("--search-seconds", type=float, default=300)
    parser.add_argument("--graphs", type=int, default=200, help="to fuzz in each precision")
    parser.add_argument("--launches", type=int, default=40, help="to time of each GEMM")
    args = parser.parse_args()

    earlier = args.output.read_text(encoding="utf-8") if args.output.exists() else ""
    sections = dict(re.findall(r"^## (\S+)\n\n(.*?)\n*(?=^## |\Z)", earlier, re.M | re.S))
    failed = False
    for name in args.part or PARTS:
        sections[name], has_failed = run_part(name, args)
        failed |= has_failed
        print(f"## {name}\n\n{sections[name]}\n", flush=True)
        parts = [f"## {title}\n\n{text}\n" for title, text in sections.items()]
        args.output.write_text("\n".join(["# GPU results\n", *parts]), encoding="utf-8")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
