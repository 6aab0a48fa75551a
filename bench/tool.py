"""Where the scripts in this folder look for rewrite-bench and for what is built with it."""

from pathlib import Path

BUILD = Path(__file__).resolve().parents[1] / "build"
DEFAULT_TOOL = str(BUILD / "bin/rewrite-bench")
