#!/usr/bin/env python3
"""Holds the gradients of `rewrite-bench run --backward` against PyTorch's, in both arms.

Each model has PyTorch's own initial weights, with its normalisations perturbed. A gradient's
distance is its relative L2 from PyTorch's in f32. Needs torch, torchvision and transformers.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.numpy import save_file
from tool import DEFAULT_TOOL

TOLERANCE = 1e-4
TORCHVISION = {
    "resnet18": "resnet18",
    "resnet50": "resnet50",
    "mobilenetv2": "mobilenet_v2",
    "vit-b16": "vit_b_16",
}
SEQUENCE = 16
SMOLLM2 = {
    "vocab_size": 49152,
    "hidden_size": 576,
    "intermediate_size": 1536,
    "num_hidden_layers": 30,
    "num_attention_heads": 9,
    "num_key_value_heads": 3,
    "rms_norm_eps": 1e-5,
    "rope_theta": 1e5,
}

Arrays = dict[str, NDArray[Any]]


def build(name: str, batch: int) -> tuple[Any, dict[str, torch.Tensor]]:
    """The model, and its inputs by our names."""
    if name in TORCHVISION:
        import torchvision

        model = torchvision.models.get_model(TORCHVISION[name])
        return model, {"image": torch.randn(batch, 3, 224, 224)}
    import transformers

    tokens = torch.randint(12, (batch, SEQUENCE))
    if name == "llama":
        model = transformers.LlamaModel(transformers.LlamaConfig(**SMOLLM2))
        return model, {"input_ids": tokens[:, :1]} | {
            f"past_key_values.{layer}.{kind}": torch.randn(batch, 3, SEQUENCE, 64)
            for layer in range(len(model.layers))
            for kind in ("key", "value")
        }
    if name == "gpt2":
        return transformers.GPT2Model(transformers.GPT2Config()), {"input_ids": tokens}
    # With a padding token, PyTorch would leave that row of the table without a gradient.
    return transformers.BertModel(transformers.BertConfig(pad_token_id=None)), {
        "input_ids": tokens,
        "attention_mask": (tokens > 1).long(),
        "token_type_ids": tokens % 2,
    }


def perturb(model: Any) -> None:
    """Weights that start as all zeros or all ones would hide faults."""
    for value in model.state_dict().values():
        if value.is_floating_point() and value.min() == value.max():
            value += torch.empty_like(value).uniform_(-0.1, 0.1)


def decode(model: Any, inputs: dict[str, torch.Tensor]) -> list[torch.Tensor]:
    """The logits of one more token, and the caches that include it."""
    import transformers

    cache = transformers.DynamicCache()
    for layer in range(len(model.layers)):
        past = f"past_key_values.{layer}"
        cache.update(inputs[f"{past}.key"], inputs[f"{past}.value"], layer)
    hidden = model(inputs["input_ids"], past_key_values=cache).last_hidden_state
    caches = [tensor for layer in cache.layers for tensor in (layer.keys, layer.values)]
    return [hidden @ model.embed_tokens.weight.T, *caches]


def gradients_of(name: str, model: Any, inputs: dict[str, torch.Tensor]) -> Arrays:
    if name in TORCHVISION:
        outputs = [model(inputs["image"])]
    elif name == "llama":
        outputs = decode(model, inputs)
    elif name == "gpt2":
        outputs = [model(**inputs).last_hidden_state @ model.wte.weight.T]
    else:
        outputs = model(**inputs).to_tuple()
    torch.stack([y.square().sum() / 2 for y in outputs]).sum().backward()
    return {key: weight.grad.numpy() for key, weight in model.named_parameters()}


def distances(folder: Path, expected: Arrays) -> dict[str, float]:
    files = {path.name.removesuffix(".grad.npy"): path for path in folder.iterdir()}
    if files.keys() != expected.keys():
        sys.exit(f"only one side has {sorted(files.keys() ^ expected.keys())}")

    def size(key: str) -> float:
        # A key's bias does not change the softmax, so its true gradient is 0, and what is computed
        # is rounding error.
        return float(np.linalg.norm(expected[key.replace("key.bias", "query.bias")]))

    return {
        key: float(np.linalg.norm(np.load(path) - expected[key])) / size(key)
        for key, path in files.items()
    }


def compare(tool: str, name: str, batch: int, folder: Path) -> bool:
    model, inputs = build(name, batch)
    perturb(model.eval())
    expected = gradients_of(name, model, inputs)
    save_file({key: value.numpy() for key, value in model.state_dict().items()}, folder / "weights")
    command = [tool, "run", name, "--backward", f"--batch={batch}", f"--weights={folder}/weights"]
    if name not in TORCHVISION:
        command.append(f"--dim={'cache' if name == 'llama' else 'sequence'}={SEQUENCE}")
    for key, value in inputs.items():
        np.save(folder / f"{key}.npy", value.numpy())
        command.append(f"--input={key}={folder}/{key}.npy")
    agrees = True
    for arm in ("baseline", "candidate"):
        flags = ["--device=cpu", f"--arm={arm}", f"--output-dir={folder / arm}"]
        subprocess.run([*command, *flags], check=True, stdout=subprocess.DEVNULL)
        found = distances(folder / arm, expected)
        worst = max(found, key=lambda key: np.nan_to_num(found[key], nan=np.inf))
        median = np.median(list(found.values()))
        print(f"| {name} | {arm} | {len(found)} | {median:.1e} | {found[worst]:.1e}, {worst} |")
        agrees &= found[worst] <= TOLERANCE
    return agrees


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    names = ", ".join([*TORCHVISION, "bert-base", "gpt2", "llama"])
    parser.add_argument("models", nargs="*", default=["resnet18"], help=names)
    parser.add_argument("--tool", default=DEFAULT_TOOL)
    parser.add_argument("--batch", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print("| model | arm | gradients | median distance | the worst |")
    print("| --- " * 5 + "|")
    agrees = True
    for name in options.models:
        torch.manual_seed(options.seed)
        with tempfile.TemporaryDirectory() as folder:
            agrees &= compare(options.tool, name, options.batch, Path(folder))
    return 0 if agrees else 1


if __name__ == "__main__":
    sys.exit(main())
