"""The models of bench/onnx_exports.py. Each writes an ONNX file, and returns inputs for it."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Feeds = dict[str, NDArray[Any]]
Writer = Callable[[Path], Feeds]
# A PyTorch module, a function that calls it and returns a tuple of tensors, and the inputs.
Network = tuple[Any, Callable[..., Any], Feeds]


@dataclass
class Model:
    write: Writer
    # In relative L2.
    tolerance: float = 1e-4


def normal(*shape: int) -> NDArray[np.float32]:
    return np.random.default_rng(0).standard_normal(shape, dtype=np.float32)


def text(vocabulary: int = 500, length: int = 16) -> Feeds:
    rng = np.random.default_rng(0)
    return {
        "input_ids": rng.integers(0, vocabulary, (2, length)),
        "attention_mask": (np.arange(length) < [[length], [length - 5]]).astype(np.int64),
        "token_type_ids": rng.integers(0, 2, (2, length)),
    }


def from_config(kind: str, task: str = "Model", /, **sizes: Any) -> Any:
    import torch
    import transformers
    from transformers.integrations.sdpa_attention import sdpa_attention_forward

    # From opset 23, the exporter fails on attention with a bias, unless the result is copied.
    def attend(*inputs: Any, **options: Any) -> Any:
        output, weights = sdpa_attention_forward(*inputs, **options)
        return output.clone(memory_format=torch.contiguous_format), weights

    transformers.AttentionInterface.register("sdpa", attend)
    return getattr(transformers, kind + task)(getattr(transformers, f"{kind}Config")(**sizes))


SMALL = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2, "vocab_size": 500}
ENCODER_DECODER = {
    f"{side}_{name}": size
    for side in ("encoder", "decoder")
    for name, size in {"layers": 1, "attention_heads": 4, "ffn_dim": 64}.items()
}


def bert() -> Network:
    model = from_config("Bert", **SMALL, num_attention_heads=4)
    return model, lambda *inputs: model(*inputs).to_tuple()[:2], text()


def swin() -> Network:
    sizes = {"embed_dim": 16, "depths": [2, 2], "num_heads": [2, 4], "window_size": 4}
    model = from_config("Swin", image_size=64, **sizes)
    return model, lambda x: model(x).to_tuple()[:2], {"image": normal(1, 3, 64, 64)}


def decoder() -> Network:
    """One step of a Llama, which reads its KV cache and returns it one token longer."""
    from transformers import DynamicCache

    model = from_config(
        "Llama", "ForCausalLM", **SMALL, num_attention_heads=4, num_key_value_heads=2
    )

    def step(ids: Any, mask: Any, positions: Any, *past: Any) -> Any:
        cache = DynamicCache()
        for layer in range(2):
            cache.update(past[2 * layer], past[2 * layer + 1], layer)
        logits = model(ids, mask, positions, cache).logits
        return logits, *(x for layer in cache.layers for x in (layer.keys, layer.values))

    feeds = {
        "input_ids": np.array([[7], [401]]),
        "attention_mask": (np.arange(9) >= [[0], [3]]).astype(np.int64),
        "position_ids": np.array([[8], [5]]),
    }
    return model, step, feeds | {f"past_{i}": x for i, x in enumerate(normal(4, 2, 2, 8, 16))}


def t5() -> Network:
    sizes = {"d_model": 32, "d_kv": 8, "d_ff": 64, "num_layers": 1, "num_heads": 4}
    model, feeds = from_config("T5", vocab_size=500, use_cache=False, **sizes), text()
    feeds["decoder_input_ids"] = feeds.pop("token_type_ids")[:, :6] + 3
    return model, lambda *inputs: model(*inputs).to_tuple()[:1], feeds


def whisper() -> Network:
    tokens = dict.fromkeys(["pad_token_id", "bos_token_id", "eos_token_id"], 0)
    sizes = {"d_model": 32, "max_source_positions": 20, "vocab_size": 500, "use_cache": False}
    model = from_config("Whisper", **sizes, **tokens, **ENCODER_DECODER)
    feeds = {"features": normal(2, 80, 40), "decoder_input_ids": text(length=6)["input_ids"]}
    return model, lambda x, ids: model(x, decoder_input_ids=ids).to_tuple()[:1], feeds


def detr() -> Network:
    from transformers import ResNetConfig

    stages = {"hidden_sizes": [16, 32], "depths": [1, 1], "out_features": ["stage2"]}
    sizes = {"d_model": 32, "num_queries": 10, **ENCODER_DECODER}
    backbone = ResNetConfig(embedding_size=8, **stages)
    model = from_config("Detr", "ForObjectDetection", backbone_config=backbone, **sizes)
    return model, lambda x: model(x).to_tuple()[:2], {"image": normal(1, 3, 48, 64)}


def image_model(name: str, **sizes: Any) -> Callable[[], Network]:
    def create() -> Network:
        import timm

        model = timm.create_model(name, num_classes=10, **sizes)
        return model, lambda x: (model(x),), {"image": normal(2, 3, 64, 64)}

    return create


def tagger() -> Network:
    from torch import nn

    lstm = nn.LSTM(16, 24, num_layers=2, bidirectional=True, batch_first=True)
    model = nn.ModuleList([nn.Embedding(500, 16), lstm, nn.GRU(48, 40, batch_first=True)])

    def best_tags(ids: Any) -> Any:
        return tuple(model[2](lstm(model[0](ids))[0])[0].topk(3))

    return model, best_tags, {"input_ids": text()["input_ids"]}


def unet() -> Network:
    import torch
    from torch import nn

    def block(inputs: int, outputs: int) -> Any:
        return nn.Sequential(nn.Conv2d(inputs, outputs, 3, padding=1), nn.GroupNorm(2, outputs))

    model = nn.ModuleList(
        [block(3, 8), block(8, 16), nn.ConvTranspose2d(16, 8, 2, 2), block(16, 4)]
    )

    def segment(x: Any) -> Any:
        skip = nn.functional.silu(model[0](x))
        low = model[1](nn.functional.max_pool2d(skip, 2))
        y = model[3](torch.cat([model[2](low), skip], 1))
        y[:, 2:4] = x[:, :2]
        y[:, 0, 1::2, 4:9] = x[:, 2, ::2, :5]
        return (nn.functional.interpolate(y, scale_factor=2, mode="bilinear"),)

    return model, segment, {"image": normal(2, 3, 32, 32)}


def exported(create: Callable[[], Network], opset: int, dynamo: bool = True) -> Writer:
    def write(path: Path) -> Feeds:
        import torch

        torch.manual_seed(0)
        model, call, feeds = create()
        # Fresh biases are all 0 and fresh scales all 1, which would hide faults.
        for parameter in model.parameters():
            parameter.data += 0.05 * torch.randn_like(parameter)

        class Wrapper(torch.nn.Module):  # type: ignore[misc]
            def forward(self, *inputs: Any) -> Any:
                return call(*inputs)

        wrapper = Wrapper()
        wrapper.model = model
        inputs = tuple(map(torch.from_numpy, feeds.values()))
        options = {"opset_version": opset, "dynamo": dynamo, "verbose": False}
        torch.onnx.export(wrapper.eval(), inputs, path, input_names=list(feeds), **options)
        return feeds

    return write


def minilm(file: str) -> Writer:
    def write(path: Path) -> Feeds:
        from huggingface_hub import hf_hub_download

        shutil.copy(hf_hub_download("Xenova/all-MiniLM-L6-v2", f"onnx/{file}.onnx"), path)
        return text(vocabulary=30522)

    return write


def converted(source: Writer, *steps: Callable[[Path, Feeds], None]) -> Writer:
    """Each step rewrites the file."""

    def write(path: Path) -> Feeds:
        feeds = source(path)
        for step in steps:
            step(path, feeds)
        return feeds

    return write


def optimize_bert(path: Path, feeds: Feeds) -> None:
    from onnxruntime.transformers.optimizer import optimize_model

    optimize_model(str(path), "bert", opt_level=0).save_model_to_file(str(path))


def fuse_in_runtime(path: Path, feeds: Feeds) -> None:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(path)
    onnxruntime.InferenceSession(path.read_bytes(), options)


def to_f16(path: Path, feeds: Feeds) -> None:
    import onnx
    from onnxruntime.transformers.float16 import convert_float_to_float16

    onnx.save(convert_float_to_float16(onnx.load(path), keep_io_types=True), path)


def quantize_dynamically(path: Path, feeds: Feeds) -> None:
    from onnx import TensorProto
    from onnxruntime.quantization import quantize_dynamic

    # With all 8 bits, ONNX Runtime's sums of two products saturate on AVX2.
    options = {"DefaultTensorType": TensorProto.FLOAT}
    quantize_dynamic(path, path, per_channel=True, reduce_range=True, extra_options=options)


def quantize_statically(form: str) -> Callable[[Path, Feeds], None]:
    def step(path: Path, feeds: Feeds) -> None:
        from onnxruntime import quantization

        batches = iter([feeds])

        class Reader(quantization.CalibrationDataReader):  # type: ignore[misc]
            def get_next(self) -> Feeds | None:
                return next(batches, None)

        options = {"per_channel": True, "reduce_range": True}
        unsigned = {"activation_type": quantization.QuantType.QUInt8}
        form_of = quantization.QuantFormat[form]
        quantization.quantize_static(path, path, Reader(), form_of, **options, **unsigned)

    return step


def to_four_bits(path: Path, feeds: Feeds) -> None:
    from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

    quantizer = MatMulNBitsQuantizer(str(path), block_size=32)
    quantizer.process()
    quantizer.model.save_model_to_file(str(path))


convnext = image_model("convnext_atto", depths=(1, 1, 1, 1), dims=(16, 24, 32, 48))
resnet = exported(image_model("test_resnet"), 17, dynamo=False)
MODELS = {
    "minilm-quantized": Model(minilm("model_quantized")),
    "bert-23": Model(exported(bert, 23)),
    "swin-23": Model(exported(swin, 23)),
    "decoder-23": Model(exported(decoder, 23)),
    "swin-17": Model(exported(swin, 17, dynamo=False)),
    "lstm-17": Model(exported(tagger, 17, dynamo=False)),
    "lstm-21": Model(exported(tagger, 21)),
    "convnext-20": Model(exported(convnext, 20, dynamo=False)),
    "efficientnet-18": Model(exported(image_model("test_efficientnet"), 18)),
    "t5-25": Model(exported(t5, 25)),
    "whisper-24": Model(exported(whisper, 24)),
    "detr-18": Model(exported(detr, 18)),
    "unet-17": Model(exported(unet, 17, dynamo=False)),
    "unet-22": Model(exported(unet, 22)),
    "resnet-qdq": Model(converted(resnet, quantize_statically("QDQ"))),
    "resnet-qoperator": Model(converted(resnet, quantize_statically("QOperator"))),
    "lstm-quantized": Model(converted(exported(tagger, 17, dynamo=False), quantize_dynamically)),
    # On the CPU, ONNX Runtime keeps f32 between most ops, and we round after each.
    "minilm-f16": Model(converted(minilm("model"), to_f16), 5e-3),
    "minilm-4-bit": Model(converted(minilm("model"), to_four_bits)),
    "minilm-optimized": Model(converted(minilm("model"), optimize_bert)),
    "minilm-optimized-quantized": Model(
        converted(minilm("model"), optimize_bert, quantize_dynamically, fuse_in_runtime)
    ),
}
