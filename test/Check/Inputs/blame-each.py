"""Fuzzes with one wrong rule at a time, and runs the lit test that comes out."""

import os
import re
import subprocess
import sys
from pathlib import Path

prelude, *patterns = re.split(r"^(?=Pattern )", Path(sys.argv[1]).read_text(), flags=re.M)
Path("found").mkdir()
Path("found/lit.cfg.py").write_text(f"""
import lit.formats
config.name = "found"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir"]
config.environment.update(PATH={os.environ["PATH"]!r}, XDG_CACHE_HOME={os.getcwd()!r})
""")
rules = Path("my rules/wrong.pdll")
rules.parent.mkdir()

for pattern in patterns:
    name = pattern.split()[1]
    rules.write_text(prelude + pattern)
    for subject in (Path(__file__).with_name("identities.mlir"), "tiny", "--count=3000"):
        command = ["rewrite-bench", "fuzz", subject, "--rules", rules, "--reproducer-dir=found"]
        result = subprocess.run(command, capture_output=True, text=True)
        if result.returncode != 0:
            break
    assert result.returncode == 1, (name, result)
    assert f"rule '{name}' in pass 'uop-simplify' of the candidate" in result.stdout, result.stdout
    (test,) = re.findall(r"^test +(.*)", result.stdout, flags=re.M)
    print(name, "caught by", subject, flush=True)

    assert subprocess.run([sys.argv[2], test], capture_output=True).returncode == 1, test
    rules.write_text(prelude)
    assert subprocess.run([sys.argv[2], "-v", test], stdout=sys.stderr).returncode == 0, test
print(len(patterns), "rules blamed")
