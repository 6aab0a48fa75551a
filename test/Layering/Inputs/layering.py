"""A folder of lib/ includes only itself and the folders in the layers above it."""

import re
import sys
from pathlib import Path

LAYERS = [
    ["Support"],
    ["Compat"],
    ["Dialect", "Results", "Runtime"],
    ["Measure", "Reference", "Frontend", "Schedule", "Lowering"],
    ["Onnx", "Rewrite", "Codegen", "Report"],
    ["Trace", "Trial"],
    ["Run"],
    ["Check"],
    ["Tune", "Gemm"],
    ["Bench"],
    ["Driver"],
]
DEPTH = {folder: depth for depth, layer in enumerate(LAYERS) for folder in layer}

root = Path(sys.argv[1])
folders = [*root.glob("lib/*/"), *root.glob("include/RewriteBench/*/")]
files = [(top.name, path) for top in folders for path in top.rglob("*.*")]
assert {own for own, _ in files} == set(DEPTH)
for own, path in files:
    text = path.read_text()
    for used in re.findall(r'include "RewriteBench/(\w+)/', text):
        assert used == own or DEPTH[used] < DEPTH[own], f"{path} includes {used}"
    if own == "Reference":
        shared = re.search(r"\b(View|ViewStack|asViews|toViews|Bounds)\b", text)
        assert not shared, f"{path} uses the view algebra or the bounds"
    if own == "Report":
        used = set(re.findall(r'include "RewriteBench/(\w+)/', text))
        assert used <= {"Support", "Results", "Measure", "Report"}, f"{path} includes {used}"
    if own not in ("Driver", "Trace"):
        assert not re.search(r"llvm::(outs|errs)\(\)", text), f"{path} prints"
    if "isForeign" in text:
        assert own == "Schedule" or path.name == "Reader.cpp", f"{path} should ask the family"
