#!/usr/bin/env python3
"""Says what the built-in rules gain at run time, on each built-in model.

The arms take turns on each kernel, under the same actions. The times are summed
over the model's nodes. Other arguments go to rewrite-bench.
"""

import argparse
import json
import subprocess

from tool import DEFAULT_TOOL

MODELS = (
    "resnet18", "resnet34", "resnet50", "resnet101", "resnet152", "mobilenetv2", "vit-b16",
    "bert-base", "gpt2", "llama", "matmul", "matmul-nt", "block-sparse-matmul", "tiny",
)  # fmt: skip


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", default=DEFAULT_TOOL)
    parser.add_argument("--only", nargs="+", default=MODELS)
    parser.add_argument("--batch", default="1")
    args, others = parser.parse_known_args()
    options = ["--batch", args.batch, "--arm", "both", "--warmup", "2", "--number", "10", *others]
    print("model                 baseline  candidate  gain")
    for model in args.only:
        command = [args.tool, "kernels", model, *options, "--json", "-"]
        summary = json.loads(subprocess.check_output(command))["summary"]
        before, after = (summary[arm]["run_ns"] / 1e6 for arm in ("baseline", "candidate"))
        print(f"{model:20} {before:7.3g} ms {after:7.3g} ms {1 - after / before:4.0%}", flush=True)


if __name__ == "__main__":
    main()
