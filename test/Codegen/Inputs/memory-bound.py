"""Writes an ONNX model with one kernel of each kind that memory bounds on a GPU."""

import sys
from typing import Any

import onnx
from onnx import TensorProto, helper

nodes, inputs, outputs = [], [], []


def add(name: str, op: str, *shapes: list[int], extra: str = "", **attributes: Any) -> None:
    names = [f"{name}{i}" for i in range(len(shapes))]
    for each, shape in zip(names, shapes, strict=True):
        inputs.append(helper.make_tensor_value_info(each, TensorProto.FLOAT, shape))
    nodes.append(helper.make_node(op, names + extra.split(), [name], name, **attributes))
    outputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))


add("depthwise", "Conv", [1, 48, 56, 56], [48, 1, 3, 3], group=48, pads=[1] * 4)
add("pool", "MaxPool", [1, 48, 112, 112], kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
add("rows", "Gemm", [1, 576], [576, 576], transB=1)
add("columns", "MatMul", [1, 768], [768, 256])
add("few_rows", "Gemm", [3, 256], [600, 256], transB=1)
add("few_columns", "MatMul", [3, 256], [256, 192])
add("scores", "Einsum", [9, 64], [9, 128, 64], equation="hd,htd->ht")
add("values", "MatMul", [9, 1, 128], [9, 128, 64])
add("row_sums", "ReduceMean", [600, 768], axes=[1])
add("planes", "GlobalAveragePool", [1, 640, 7, 7])
add("total", "ReduceMax", [100003])
add("channels", "Concat", [1, 32, 56, 56], [1, 16, 56, 56], axis=1)
add("halves", "Concat", [2400, 30], [2400, 34], axis=1)
add("pad", "Pad", [1, 48, 54, 54], extra="pads")
add("small", "Add", [4, 768], [768])

pads = helper.make_tensor("pads", TensorProto.INT64, [8], [0, 0, 1, 1] * 2)
graph = helper.make_graph(nodes, "memory-bound", inputs, outputs, [pads])
onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]), sys.argv[1])
