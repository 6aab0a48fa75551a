"""Aims an output of each command at each kind of input, under a random spelling of its path."""

import itertools
import os
import random
import shutil
import subprocess
from pathlib import Path

FILES = ["folder/deep/a.mlir", "hub/model.safetensors", "hub/config.json", "rows.csv"]
FILES += ["shards/w-1-of-2.safetensors", "shards/w-2-of-2.safetensors", "data"]
for name in FILES:
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(name)
Path("sweeps").write_text("model.mlir --x seed=1")
Path("bin").mkdir()
shutil.copy("/bin/true", "bin/my-opt")
os.environ["PATH"] += os.pathsep + os.path.abspath("bin")
for name in "x.npy", "y.npy":
    header = "{'descr': '<f4', 'fortran_order': False, 'shape': (100,)}".ljust(118)
    Path(name).write_bytes(b"\x93NUMPY\1\0\x76\0" + header.encode() + bytes(400))
shutil.copy("x.npy", "sum.npy")

RUN = "run model.mlir --device cpu --input x=x.npy --input y=y.npy"
CASES = [(f"{name} model.mlir", "model.mlir") for name in ["", "rules", "kernels", "tune", "gemm"]]
CASES += [
    ("folder", "folder/deep/a.mlir"),
    ("suite folder", "folder/deep/a.mlir"),
    ("growth model.mlir", "model.mlir"),
    ("growth model.mlir --rules data", "data"),
    ("gemm rows.csv", "rows.csv"),
    ("report.json", "report.json"),
    ("report report.json", "report.json"),
    ("diff data report.json", "report.json"),
    ("merge data report.json", "report.json"),
    ("sweep --file sweeps", "sweeps"),
    ("sweep --x model=tiny,model.mlir", "model.mlir"),
    ("sweep tiny --x seed=1 --lines weights=hub,data", "data"),
    (RUN, "model.mlir"),
    (RUN, "y.npy"),
    (f"{RUN} --expect sum.npy", "sum.npy"),
    ("tiny --weights hub", "hub/model.safetensors"),
    ("tiny --weights hub/model.safetensors", "hub/config.json"),
    ("tiny --weights shards/w-1-of-2.safetensors", "shards/w-2-of-2.safetensors"),
    ("tiny --input image=data", "data"),
    ("tiny --candidate transform-preload-library{transform-library-paths=./data}", "data"),
    ("tiny --opt-arg=--load-pass-plugin=./data", "data"),
    ("tiny --opt my-opt", "bin/my-opt"),
]
for option in [
    "rules",
    "load-pass-plugin",
    "load-dialect-plugin",
    "baseline-plugin",
    "shared-libs",
]:
    CASES.append((f"tiny --{option} data", "data"))
for option in ["try-rule", "against", "baseline-opt", "candidate-opt"]:
    CASES.append((f"tiny --{option} ./data", "data"))

choice = random.Random(1)
fresh = (f"name{number}" for number in itertools.count())


def spell(path):
    """Another path for the same file."""
    way = choice.randrange(5 if os.path.exists(path) else 4)
    if way < 2:
        return [f"folder/..//./{path}", os.path.abspath(path)][way]
    link = next(fresh)
    if way == 2:
        os.symlink(".", link)
        return f"{link}/{path}"
    (os.symlink if way == 3 else os.link)(path, link)
    return link


def write_to(command, path):
    """The options with which `command` writes to `path`."""
    if command not in ("sweep", "run"):
        options = {"gemm": ["--csv="], "growth": ["--plot="], "diff": ["--json="]}
        usual = ["--json=", "--html=", "--export=csv=", "--export=markdown="]
        return [choice.choice(options.get(command, usual)) + path]
    folder = Path(next(fresh))
    folder.mkdir()
    if command == "run":
        (folder / "output_0.npy").symlink_to(Path.cwd() / path)
        return [f"--output-dir={folder}"]
    (folder / choice.choice(["s.csv", "results.html"])).symlink_to(Path.cwd() / path)
    return [f"--output-dir={folder}", "--name=s", "--no-plot"]


def expect_refusal(words, message):
    result = subprocess.run(["rewrite-bench", *words], capture_output=True, text=True)
    assert result.returncode == 2 and message in result.stderr, result


for line, path in CASES:
    words, before = line.split(), Path(path).read_bytes()
    expect_refusal(words + write_to(words[0], spell(path)), "would replace the input")
    assert Path(path).read_bytes() == before, line

for path in ["data", "absent"] * 4:
    expect_refusal(["tiny", "--json", path, "--html", spell(path)], "is the same file")
expect_refusal(["growth", "model.mlir", "--json", "absent", "--plot", "./absent"], "the same file")
assert not Path("absent").exists()
