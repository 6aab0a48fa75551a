"""A folder of lib/ includes only itself and the folders in the layers above it."""

import re
import sys
from pathlib import Path

LAYERS = [
    ["Support"],
    ["Dialect", "Runtime"],
    ["Measure", "Reference"],
    ["Frontend", "Schedule", "Lowering"],
    ["Onnx", "Rewrite", "Codegen"],
    ["Execute"],
    ["Check"],
    ["Tune"],
    ["Report"],
    ["Driver"],
]
DEPTH = {folder: depth for depth, layer in enumerate(LAYERS) for folder in layer}

root = Path(sys.argv[1])
files = [*root.glob("lib/*/*"), *root.glob("include/RewriteBench/*/*")]
assert {path.parent.name for path in files} == set(DEPTH)
for path in files:
    own, text = path.parent.name, path.read_text()
    for used in re.findall(r'include "RewriteBench/(\w+)/', text):
        assert used == own or DEPTH[used] < DEPTH[own], f"{path} includes {used}"
    if own == "Reference":
        shared = re.search(r"\b(View|ViewStack|asViews|toViews|Bounds)\b", text)
        assert not shared, f"{path} uses the view algebra or the bounds"
