#!/usr/bin/env python3
"""Exports published models as MLIR on tensors, for bench/outlining.py.

It needs torch, torch-mlir, transformers, jax and flax, and downloads two models' weights.
"""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any


def through_torch(model: Any, inputs: tuple[Any, ...], output: str, dialect: str) -> str:
    import torch
    from torch_mlir import fx

    class OneOutput(torch.nn.Module):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.model = model.eval()

        def forward(self, *arguments: Any) -> Any:
            return self.model(*arguments)[output]

    module = fx.export_and_import(OneOutput(), *inputs, output_type=dialect)
    return str(module.operation.get_asm(enable_debug_info=True))


def resnet50() -> str:
    import torch
    from transformers import ResNetForImageClassification

    model = ResNetForImageClassification.from_pretrained("microsoft/resnet-50")
    return through_torch(model, (torch.zeros(1, 3, 224, 224),), "logits", "linalg-on-tensors")


def minilm() -> str:
    import torch
    from transformers import AutoModel

    name = "sentence-transformers/all-MiniLM-L6-v2"
    model = AutoModel.from_pretrained(name, attn_implementation="eager")
    # The importer finds only the buffers that are saved with the weights.
    for buffer, value in list(model.embeddings.named_buffers()):
        model.embeddings.register_buffer(buffer, value, persistent=True)
    tokens = torch.zeros(1, 128, dtype=torch.int32)
    return through_torch(model, (tokens,), "pooler_output", "tosa")


def small_vision_transformer() -> str:
    import jax
    from flax import linen

    class Model(linen.Module):  # type: ignore[misc]
        @linen.compact  # type: ignore[untyped-decorator]
        def __call__(self, x: Any) -> Any:
            for features in (16, 32):
                x = linen.max_pool(linen.relu(linen.Conv(features, (3, 3))(x)), (2, 2), (2, 2))
            x = x.reshape(1, -1, 32)
            for _ in range(2):
                x += linen.MultiHeadDotProductAttention(4)(linen.LayerNorm()(x))
                hidden = linen.gelu(linen.Dense(128)(linen.LayerNorm()(x)))
                x += linen.Dense(32)(hidden)
            return linen.Dense(10)(x.mean(axis=1))

    image = jax.numpy.zeros((1, 32, 32, 3))
    weights = Model().init(jax.random.key(0), image)
    return str(jax.jit(lambda x: Model().apply(weights, x)).lower(image).as_text(debug_info=True))


MODELS: dict[str, Callable[[], str]] = {
    "model.stablehlo.mlir": small_vision_transformer,
    "resnet50.linalg.mlir": resnet50,
    "minilm.tosa.mlir": minilm,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="files that it already has are kept")
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    for name, export in MODELS.items():
        if not (folder / name).exists():
            (folder / name).write_text(export())


if __name__ == "__main__":
    main()
