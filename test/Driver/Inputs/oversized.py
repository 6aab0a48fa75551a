"""Writes files that are past each limit."""

from pathlib import Path

for name in ("huge.mlir", "huge.json"):
    with open(name, "wb") as file:
        file.truncate(3 << 30)


def negation(shape):
    return (
        f"func.func @main(%x: tensor<{shape}f32>) {{ %0 = uop.neg %x : tensor<{shape}f32> return }}"
    )


texts = {
    "ops": "%0 = x\n" * 2_000_001,
    "rank": negation("1x" * 129),
    "elements": negation("4294967296x" * 3),
    "aliases": "#a0 = []\n" + "".join(f"#a{i + 1} = [#a{i}]\n" for i in range(100_000)),
    "minus": f"#map = affine_map<(d) -> ({'- ' * 100_000}d)>",
    "sum": f"#map = affine_map<(d) -> (d{' mod 2 + d' * 100_000})>",
}
for name, text in texts.items():
    Path(f"{name}.mlir").write_text(text)

header = repr({"descr": "<f4", "fortran_order": False, "shape": (1,) * 200}).encode()
Path("rank.npy").write_bytes(
    b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header + bytes(4)
)
