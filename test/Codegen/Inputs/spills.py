"""Fails if a loop of products in the x86 assembly on standard input touches the stack."""

import re
import sys

loops = [
    body
    for label, body in re.findall(r"^(\.LBB\w+):(.*?)(?=^\.LBB)", sys.stdin.read(), re.M | re.S)
    for body in re.findall(rf"(?s)^(.*)\bj\w+\s+{re.escape(label)}\b", body)
    if body.count("vfmadd") >= 8
]
assert loops, "there is no loop of products"
for body in loops:
    assert not re.search(r"[yz]mm.*\(%rsp\)|\(%rsp\).*[yz]mm", body), body
