"""Where the scripts in this folder look for rewrite-bench, unless --tool says otherwise."""

from pathlib import Path

DEFAULT_TOOL = str(Path(__file__).resolve().parents[1] / "build/bin/rewrite-bench")
