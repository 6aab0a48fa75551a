"""Checks a product of 4,608 terms with and without a dropped one. Arguments go to rewrite-bench."""

import itertools
import json
import os
import sqlite3
import subprocess
import sys

import numpy as np

MODEL = ["matmul-nt", "--dim=m=9", "--dim=n=17", "--dim=k=4608", "--tuning-cache=cache.sqlite"]
DROP = "--candidate=uop-lower-direct,test-fault{kind=drop-term}"
# The sum stays in one piece, in which its errors grow most.
ACTIONS = {
    "f32": "stage:64x64x8:8x4",
    "tf32": "tensor-core:64x64x16:32x32:3",
    "f16": "tensor-core:64x64x32:32x32:3",
    "bf16": "tensor-core:64x64x32:32x32:3",
}
random = np.random.default_rng(0)
KINDS = {
    "equal": lambda rows: np.repeat(0.1 * np.arange(1, rows + 1)[:, None], 4608, axis=1),
    "positive": lambda rows: random.uniform(0.125, 1, (rows, 4608)),
}
for (kind, make), (name, rows) in itertools.product(KINDS.items(), [("a", 9), ("b", 17)]):
    np.save(f"{kind}-{name}.npy", make(rows).astype(np.float32)[None])


def run(*arguments):
    command = ["rewrite-bench", *arguments, *sys.argv[1:], "--json=-"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)


for card, precision in [*itertools.product(["cpu", "sm_80"], ACTIONS), ("sm_90", "f16")]:
    options = [*MODEL, f"--precision={precision}", "--device=cpu"]
    if card != "cpu":
        os.environ["MOCK_CUDA_ARCH"] = card
        options.append("--device=cuda")
        run("tune", *options, "--time-limit=0.001", "--no-clear-l2", "--warmup=0", "--reps=1")
        with sqlite3.connect("cache.sqlite") as cache:
            cache.execute("UPDATE winners SET actions = ?", [ACTIONS[precision]])
        options.append("--tuned")
    # Blaming a fault takes seconds, so it is planted where the bound is widest.
    hardest = "equal" if precision == "f32" else "positive"
    for kind, planted in [("equal", []), ("positive", []), (hardest, [DROP])]:
        inputs = [f"--input={name}={kind}-{name}.npy" for name in "ab"]
        report = run(*options, *inputs, "--counts", *planted)
        [kernel] = report["kernels"]
        print(card, precision, kind, planted, kernel["check"], flush=True)
        assert card == "cpu" or kernel["actions"] == ACTIONS[precision]
        assert kernel["check"]["inputs"] == "activations"
        if planted:
            assert kernel["check"]["reason"].startswith("the candidate is wrong")
        else:
            assert kernel["check"]["status"] == report["summary"]["check"] == "match"
