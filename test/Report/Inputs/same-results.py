"""Two reports agree on everything but times."""

import json
import sys
from pathlib import Path


def exact_part(path):
    report = json.loads(Path(path).read_text())
    kernels = {
        k["name"]: [k[field] for field in ("key", "count", "layers", "check", "plan")]
        + [(k[arm]["ops"], k[arm]["rewrites"], k[arm]["ir"]) for arm in ("baseline", "candidate")]
        for k in report["kernels"]
    }
    fields = ("schedule", "check", "checks", "model_check", "exit_code")
    return kernels, [report["summary"][field] for field in fields], report["shard"]


assert exact_part(sys.argv[1]) == exact_part(sys.argv[2])
