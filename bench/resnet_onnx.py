"""ResNet50 v1.5 as an ONNX graph, written apart from the C++ model."""

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

Weights = dict[str, NDArray[np.float32]]


class Graph:
    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.initializers: list[onnx.TensorProto] = []

    def node(self, op: str, inputs: list[str], **attributes: int | list[int]) -> str:
        output = f"{op}_{len(self.nodes)}"
        node = helper.make_node(op, inputs, [output])
        node.attribute.extend(helper.make_attribute(k, v) for k, v in attributes.items())
        self.nodes.append(node)
        return output

    def params(self, layer: str, *names: str) -> list[str]:
        paths = [f"{layer}.{name}" for name in names]
        self.initializers += [numpy_helper.from_array(self.weights[p], p) for p in paths]
        return paths

    def conv_bn(self, x: str, conv: str, bn: str, stride: int = 1) -> str:
        pad = self.weights[f"{conv}.weight"].shape[-1] // 2
        x = self.node(
            "Conv", [x, *self.params(conv, "weight")], pads=[pad] * 4, strides=[stride] * 2
        )
        statistics = self.params(bn, "weight", "bias", "running_mean", "running_var")
        return self.node("BatchNormalization", [x, *statistics])

    def bottleneck(self, x: str, block: str, stride: int) -> str:
        y = self.node("Relu", [self.conv_bn(x, f"{block}.conv1", f"{block}.bn1")])
        y = self.node("Relu", [self.conv_bn(y, f"{block}.conv2", f"{block}.bn2", stride)])
        y = self.conv_bn(y, f"{block}.conv3", f"{block}.bn3")
        if f"{block}.downsample.0.weight" in self.weights:
            x = self.conv_bn(x, f"{block}.downsample.0", f"{block}.downsample.1", stride)
        return self.node("Relu", [self.node("Add", [y, x])])


def resnet50(weights: Weights, batch: int) -> bytes:
    g = Graph(weights)
    x = g.node("Relu", [g.conv_bn("image", "conv1", "bn1", stride=2)])
    x = g.node("MaxPool", [x], kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for stage, blocks in enumerate([3, 4, 6, 3], start=1):
        for block in range(blocks):
            x = g.bottleneck(x, f"layer{stage}.{block}", 2 if stage > 1 and block == 0 else 1)
    x = g.node("Flatten", [g.node("GlobalAveragePool", [x])])
    x = g.node("Gemm", [x, *g.params("fc", "weight", "bias")], transB=1)
    graph = helper.make_graph(
        g.nodes,
        "resnet50",
        [helper.make_tensor_value_info("image", onnx.TensorProto.FLOAT, [batch, 3, 224, 224])],
        [helper.make_tensor_value_info(x, onnx.TensorProto.FLOAT, [batch, 1000])],
        g.initializers,
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    return bytes(model.SerializeToString())
