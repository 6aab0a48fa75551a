"""Gives a lit suite the rewrite-bench programs. In lit.cfg.py:

import rewrite_bench_lit
rewrite_bench_lit.configure(config)
"""

import os
import re
import shlex
import subprocess
from pathlib import Path
from typing import Any

BIN_DIR = (Path(__file__).resolve().parent / "@lit_to_bin@").resolve()


def has_cuda(environment: dict[str, str]) -> bool:
    """Whether rewrite-bench can open a GPU."""
    probe = [str(BIN_DIR / "rewrite-bench"), "tiny", "--device=cuda", "--no-verify", "--counts"]
    return subprocess.run(probe, env=environment, capture_output=True).returncode == 0


def configure(config: Any) -> None:
    """Adds the programs, with and without a leading %, and the feature `cuda`."""
    for tool in ("rewrite-bench", "uop-opt"):
        path = shlex.quote(str(BIN_DIR / tool)).replace("\\", "\\\\")
        config.substitutions.append((rf"%{re.escape(tool)}\b", path))
    config.environment["PATH"] = os.pathsep.join([str(BIN_DIR), config.environment["PATH"]])

    # lit hides most of the environment from tests.
    for name in ("CUDA_HOME", "CUDA_VISIBLE_DEVICES", "XDG_CACHE_HOME"):
        if name in os.environ:
            config.environment.setdefault(name, os.environ[name])
    if has_cuda(config.environment):
        config.available_features.add("cuda")
