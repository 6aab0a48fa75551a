"""Writes the models that the tests of the command line read, good and bad."""

from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from models import Graph

ones = np.ones((1, 8), np.float32)


def single(path, kind, *inputs, opset=21, shape=None, **attributes):
    g = Graph(opset)
    g.save(path, g.op(kind, g.input(ones, shape), *inputs, name="it", **attributes))
    return g


g = Graph()
ids = g.input(np.int64([[0]]), ["batch", "length"], "ids")
mask = g.input(np.int64([[0]]), ["batch", "length"], "mask")
table = np.linspace(-1, 1, 400, dtype=np.float32).reshape(50, 8)
rows = g.op("Gather", table, ids, name="embed/Gather")
scale = g.op("Unsqueeze", g.op("Cast", mask, to=onnx.TensorProto.FLOAT), [2])
y = g.op("MatMul", g.op("Mul", rows, scale, name="apply mask"), table.T, name="head/MatMul")
g.save("text.onnx", y, g.op("Mod", ids, g.input(np.int64([1]), name="period")))
onnx.save_tensor(numpy_helper.from_array(np.int64([[1, 2, 3]])), "ids.pb")
Path("cut.onnx").write_bytes(Path("text.onnx").read_bytes()[:900])
Path("cut.pb").write_bytes(Path("ids.pb").read_bytes()[:-3])
Path("lfs.onnx").write_text("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n")

Path("inner").mkdir()
for name, location in [
    ("missing", "gone"),
    ("escape", "../w.data"),
    ("link", "link"),
    ("short", "short"),
]:
    g.save("w.onnx", y, save_as_external_data=True, location="w.data")
    model = onnx.load("w.onnx", load_external_data=False)
    model.graph.initializer[0].external_data[0].value = location
    Path(f"inner/{name}.onnx").write_bytes(model.SerializeToString())
    Path("w.data").unlink()
Path("w.data").write_bytes(bytes(4000))
Path("inner/short").write_bytes(bytes(10))
Path("inner/link").symlink_to("../w.data")

g = Graph()
x = g.op("NonZero", g.op("Det", g.op("Det", g.input(ones), name="a"), name="b"), name="c")
g.save("unsupported.onnx", g.op("Fused", x, name="d", domain="com.example"))

g = Graph()
g.save("cycle.onnx", g.op("Neg", g.op("Add", g.input(ones), "Neg_1", name="loop")))

g = Graph()
body = [helper.make_node("F", ["a"], ["b"], domain="local")]
g.functions.append(helper.make_function("local", "F", ["a"], ["b"], body, []))
g.save("recursive.onnx", g.op("F", g.input(ones), domain="local"))

g = Graph()
g.save("dynamic.onnx", g.op("Reshape", g.input(ones), g.input(np.int64([8]), name="shape")))

g = Graph()
branch = helper.make_graph([], "", [], [helper.make_empty_tensor_value_info(g.input(ones))])
flag = g.input(np.array(True), name="flag")
g.save("branch.onnx", g.op("If", flag, name="it", then_branch=branch, else_branch=branch))

for name, index, extent in ("sparse-index", 8, 8), ("sparse-huge", 0, 1 << 35):
    g = Graph()
    parts = numpy_helper.from_array(ones[0, :1], "w"), numpy_helper.from_array(np.int64([index]))
    g.sparse_initializers.append(helper.make_sparse_tensor(*parts, [extent]))
    g.save(f"{name}.onnx", g.op("Neg", "w"))

g = Graph()
half = g.input(np.ones((16, 32), np.float16))
g.save("half.onnx", g.op("Gemm", half, np.ones((8, 32), np.float16), np.float16([1]), transB=1))

g = Graph()
x = g.input(ones)
g.save("powers.onnx", *(g.op("Pow", x, np.float32(y)) for y in (2, 3, 0.5, -0.5, -1, -2)))

single("baked.onnx", "Reshape", [1, -1])
single("baked-symbolic.onnx", "Reshape", [1, 2, 4], shape=["n", 8])
single("huge.onnx", "Expand", [1 << 50, 8])
single("future.onnx", "Relu", opset=99)
single("old-axes.onnx", "ReduceMean", axes=[1], opset=18)
single("new-axes.onnx", "ReduceMean", [1], opset=17)
single("mismatch.onnx", "Add", np.ones(3, np.float32))
single("undefined.onnx", "Add", "nowhere")
single("strings.onnx", "Cast", to=onnx.TensorProto.STRING)
