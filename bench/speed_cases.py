"""The networks and single ops that bench/speed.py times, each as an ONNX file."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

SEQUENCE = 128
LIGHT_MODELS = Path(onnx.__file__).parent / "backend/test/data/light"


@dataclass
class Case:
    name: str
    write: Callable[[Path], object]
    # The arguments that name the same network among the built-in models.
    builtin: tuple[str, ...] = ()


def export(model: Any, example: Any, path: Path) -> None:
    import torch

    torch.onnx.export(model.eval(), (example,), path, dynamo=False, opset_version=17)


def vision(name: str, builtin: str = "", batch: int = 1) -> Case:
    def write(path: Path) -> None:
        import torch
        import torchvision

        model = torchvision.models.get_model(name)
        # Equal tensors would be stored once, and zeros would hide a slow path.
        for tensor in model.state_dict().values():
            if tensor.dim() == 1:
                tensor.uniform_(0.1, 0.9)
        export(model, torch.zeros(batch, 3, 224, 224), path)

    arguments = (builtin, "--batch", str(batch)) if builtin else ()
    return Case(name if batch == 1 else f"{name}-{batch}", write, arguments)


def language(name: str, repository: str, builtin: str = "", logits: bool = False) -> Case:
    def write(path: Path) -> None:
        import torch
        import transformers

        kind = transformers.AutoModelForCausalLM if logits else transformers.AutoModel
        config = transformers.AutoConfig.from_pretrained(repository, use_cache=False)

        class FirstOutput(torch.nn.Module):  # type: ignore[misc]
            def __init__(self) -> None:
                super().__init__()
                self.model = kind.from_config(config, attn_implementation="eager")

            def forward(self, tokens: Any) -> Any:
                return self.model(input_ids=tokens, attention_mask=torch.ones_like(tokens))[0]

        export(FirstOutput(), torch.zeros(1, SEQUENCE, dtype=torch.int64), path)

    return Case(name, write, (builtin, "--batch", "1") if builtin else ())


def light(name: str) -> Case:
    """A network that comes with the onnx package."""
    return Case(name, lambda path: onnx.save(onnx.load(LIGHT_MODELS / f"light_{name}.onnx"), path))


def single(
    name: str, op: str, inputs: list[list[int]], weights: list[list[int]], **attributes: Any
) -> Case:
    def write(path: Path) -> None:
        random = np.random.default_rng(0)
        given = [
            helper.make_tensor_value_info(f"x{i}", onnx.TensorProto.FLOAT, shape)
            for i, shape in enumerate(inputs)
        ]
        stored = [
            numpy_helper.from_array(random.standard_normal(shape, np.float32), f"w{i}")
            for i, shape in enumerate(weights)
        ]
        names = [value.name for value in given] + [value.name for value in stored]
        node = helper.make_node(op, names, ["y"], **attributes)
        result = helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, None)
        graph = helper.make_graph([node], name, given, [result], stored)
        opsets = [helper.make_opsetid("", 17)]
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=8), path)

    return Case(name, write)


def window(name: str, op: str, shape: list[int], stride: int) -> Case:
    channels = shape[1]
    weights = [[channels, 1, 3, 3]] if op == "Conv" else []
    own: dict[str, Any] = {"group": channels} if op == "Conv" else {"kernel_shape": [3, 3]}
    return single(name, op, [shape], weights, strides=[stride] * 2, pads=[1] * 4, **own)


SUITES: dict[str, list[Case]] = {
    "networks": [
        vision("mobilenet_v2", "mobilenetv2"),
        vision("resnet18", "resnet18"),
        language("minilm", "sentence-transformers/all-MiniLM-L6-v2"),
        language("bert", "google-bert/bert-base-uncased", "bert-base"),
        language("gpt2", "openai-community/gpt2", "gpt2", logits=True),
    ],
    "others": [
        *map(light, ["squeezenet", "shufflenet", "inception_v1", "inception_v2", "densenet121"]),
        *map(vision, ["efficientnet_b0", "mobilenet_v3_large", "regnet_y_400mf", "convnext_tiny"]),
    ],
    # These networks were not used to choose the default actions.
    "held-back": [
        *map(light, ["bvlc_alexnet", "zfnet512"]),
        *map(vision, ["mnasnet1_0", "shufflenet_v2_x1_0", "resnext50_32x4d"]),
    ],
    "ops": [
        *(single(op.lower(), op, [[128, 3072]], []) for op in ("Tanh", "Erf", "Exp")),
        single("softmax", "Softmax", [[12, 128, 128]], []),
        single("layer-norm", "LayerNormalization", [[128, 768]], [[768], [768]]),
        window("depthwise", "Conv", [1, 144, 56, 56], 1),
        window("depthwise-strided", "Conv", [1, 96, 112, 112], 2),
        window("depthwise-small", "Conv", [1, 960, 7, 7], 1),
        window("max-pool", "MaxPool", [1, 64, 112, 112], 2),
        single("matrix-vector", "Gemm", [[1, 2048]], [[1000, 2048]], transB=1),
        single("vector-matrix", "MatMul", [[1, 768]], [[768, 3072]]),
        single("concat", "Concat", [[1, 64, 56, 56]] * 4, [], axis=1),
    ],
    "resnet50": [vision("resnet50", "resnet50", batch=64)],
}
