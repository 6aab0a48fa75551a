"""Building ONNX models, and running them in rewrite-bench and ONNX Runtime."""

import subprocess
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

onnxruntime.set_default_logger_severity(3)


class Graph:
    def __init__(self, opset=21):
        self.opset = opset
        self.nodes, self.inputs, self.initializers, self.outputs, self.functions = (
            [],
            [],
            [],
            [],
            [],
        )
        self.feeds, self.sparse_initializers = {}, []

    def input(self, array, shape=None, name=None):
        name = name or f"x{len(self.inputs)}"
        kind = helper.np_dtype_to_tensor_dtype(array.dtype)
        self.inputs.append(helper.make_tensor_value_info(name, kind, shape or array.shape))
        self.feeds[name] = array
        return name

    def constant(self, array):
        name = f"c{len(self.initializers)}"
        self.initializers.append(numpy_helper.from_array(np.asarray(array), name))
        return name

    def op(self, kind, *inputs, name=None, **attributes):
        """An input that is not a name becomes an initializer."""
        names = [x if isinstance(x, str) else self.constant(x) for x in inputs]
        output = f"{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], name, **attributes))
        return output

    def ops(self, count, kind, *inputs, **attributes):
        """Likewise, for a node with `count` outputs."""
        first = self.op(kind, *inputs, **attributes)
        self.nodes[-1].output.extend(f"{first}_{index}" for index in range(1, count))
        return list(self.nodes[-1].output)

    def model(self, *outputs):
        infos = [helper.make_empty_tensor_value_info(x) for x in outputs or self.outputs]
        graph = helper.make_graph(self.nodes, "test", self.inputs, infos, self.initializers)
        graph.sparse_initializer.extend(self.sparse_initializers)
        domains = {"": self.opset, "local": 1, "com.microsoft": 1}
        opsets = [helper.make_opsetid(*domain) for domain in domains.items()]
        return helper.make_model(
            graph, opset_imports=opsets, ir_version=10, functions=self.functions
        )

    def save(self, path, *outputs, **options):
        onnx.save(self.model(*outputs), path, **options)


def run_ours(path, feeds, *options):
    command = ["rewrite-bench", "run", path, "--output-dir", "out", *options]
    for name, array in feeds.items():
        np.save(f"{name}.npy", array)
        command += ["--input", f"{name}={name}.npy"]
    for old in Path("out").glob("*.npy"):
        old.unlink()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return [np.load(f"out/output_{i}.npy") for i in range(len(list(Path("out").iterdir())))]


def run_peer(path, feeds):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(path, options).run(None, feeds)


def expect(graph, expected=None, devices=("cpu",), path="model.onnx"):
    """Holds both arms to `expected`, or else to ONNX Runtime."""
    if not Path(path).exists() or path == "model.onnx":
        graph.save(path)
    expected = expected or run_peer(path, graph.feeds)
    for device in devices:
        for arm in ("baseline", "candidate"):
            actual = run_ours(path, graph.feeds, "--arm", arm, "--device", device)
            for name, ours, theirs in zip(graph.outputs, actual, expected, strict=True):
                node = next(node for node in graph.nodes if name in node.output)
                if ours.dtype.kind != "f":
                    np.testing.assert_array_equal(ours, theirs, err_msg=str(node), strict=True)
                    continue
                np.testing.assert_allclose(ours, theirs, 1e-5, 1e-5, err_msg=str(node), strict=True)
