"""The first JSON file has everything that the second has."""

import json
import math
import sys
from pathlib import Path


def check(new, old, path):
    if isinstance(old, dict):
        for key, value in old.items():
            check(new[key], value, f"{path}.{key}")
    elif isinstance(old, list):
        for index, (a, b) in enumerate(zip(new, old, strict=True)):
            check(a, b, f"{path}[{index}]")
    else:
        assert new == old or math.isclose(new, old), path


check(*(json.loads(Path(path).read_text()) for path in sys.argv[1:]), "report")
