"""Cuts seeded trees of modules into kernels, twice, with their ops in different orders."""

import json
import random
import re
import subprocess
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Module:
    name: str
    ops: list[str] = field(default_factory=list)
    children: list["Module"] = field(default_factory=list)

    def text(self, order: random.Random) -> str:
        parts = self.ops + [child.text(order) for child in self.children]
        order.shuffle(parts)
        body = "\n".join(parts)
        return f"module @{self.name} attributes {{mark.{self.name}}} {{\n{body}\n}}"


# For each function, the modules that enclose it, and every symbol that it reaches.
paths: dict[str, list[str]] = {}
reaches: dict[str, set[str]] = {}


def grow(choice: random.Random, path: list[str]) -> Module:
    module = Module(path[-1])
    symbols = [f"{module.name}_g{index}" for index in range(2)]
    for symbol in symbols:
        module.ops.append(f'memref.global "private" @{symbol} : memref<i32> = dense<1>')
    for index in range(choice.randint(1, 4)):
        name = f"{module.name}_f{index}"
        used = choice.sample(symbols, choice.randint(0, 2))
        body = "".join(
            f"call @{symbol}() : () -> ()\n"
            if symbol in paths
            else f"%{symbol} = memref.get_global @{symbol} : memref<i32>\n"
            for symbol in used
        )
        module.ops.append(f"func.func {choice.choice(['', 'private'])} @{name}() {{{body}return}}")
        paths[name] = path
        reaches[name] = {name}.union(*(reaches.get(symbol, {symbol}) for symbol in used))
        symbols.append(name)
    for index in range(choice.randint(2, 3) if len(path) < 3 else 0):
        module.children.append(grow(choice, [*path, f"{module.name}{index}"]))
    return module


def cut(text: str) -> dict[str, Any]:
    command = ["rewrite-bench", "-", "--counts", "--no-verify", "--candidate=symbol-dce"]
    output = subprocess.check_output([*command, "--json", "-"], input=text, text=True)
    return {kernel["name"]: kernel for kernel in json.loads(output)["kernels"]}


root = grow(random.Random(5), ["m"])
first, second = (cut(root.text(random.Random(seed))) for seed in (1, 2))
assert first.keys() == second.keys() == paths.keys() and len(paths) > 7
for name, kernel in first.items():
    assert kernel["key"] == second[name]["key"], name
    ir = kernel["ir"]
    assert re.findall(r"module @(\w+) attributes {mark\.\1}", ir) == paths[name], ir
    assert set(re.findall(r"@(\w+_[fg]\d)", ir)) == reaches[name], ir
    assert re.findall(r"func\.func [^(]*", ir)[0] == f"func.func @{name}", ir
    assert f"@{name}(" in kernel["candidate"]["ir"], kernel["candidate"]["ir"]
