"""Checks that two reports have the same kernels, with the same ops and layers."""

import json
import re
import sys
from pathlib import Path


def kernels(path):
    def op_names(arm):
        return re.findall(r"\b[a-z]+\.[a-z_]+\b", arm["ir"])

    return {
        kernel["name"]: (
            kernel["layers"],
            kernel["candidate"]["ops"],
            op_names(kernel["candidate"]),
        )
        for kernel in json.loads(Path(path).read_text())["kernels"]
    }


one, other = map(kernels, sys.argv[1:])
assert one and one == other, (one, other)
