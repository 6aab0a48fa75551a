#!/usr/bin/env python3
"""Holds the built-in models, with checkpoints as they are downloaded, against PyTorch.

For each checkpoint and arm, it prints the largest relative L2 distance over the outputs, as a
row of Markdown. `run --expect` decides whether they agree. Needs bench/requirements.txt.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import timm
import torch
import transformers
from huggingface_hub import snapshot_download
from tool import DEFAULT_TOOL

TEXTS = ["A compiler rewrites a program many times before it runs.", "So check each rewrite."]

Tensors = dict[str, torch.Tensor]
# From a checkpoint's folder to the inputs, and to PyTorch's outputs in order.
Peer = Callable[[str], tuple[Tensors, list[torch.Tensor]]]


def load(kind: str, folder: str) -> Any:
    return getattr(transformers, kind).from_pretrained(folder, dtype=torch.float32).eval()


def tokenize(folder: str, texts: list[str], padding: bool = False) -> Tensors:
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    return dict(tokenizer(texts, padding=padding, return_tensors="pt"))


def bert(folder: str) -> tuple[Tensors, list[torch.Tensor]]:
    inputs = tokenize(folder, TEXTS, padding=True)
    result = load("AutoModel", folder)(**inputs)
    return inputs, [result.last_hidden_state, result.pooler_output]


def gpt2(folder: str) -> tuple[Tensors, list[torch.Tensor]]:
    tokens = tokenize(folder, TEXTS[:1])["input_ids"]
    return {"input_ids": tokens}, [load("AutoModelForCausalLM", folder)(tokens).logits]


def classifier(folder: str) -> tuple[Tensors, list[torch.Tensor]]:
    image = torch.randn(1, 3, 224, 224)
    return {"image": image}, [load("AutoModelForImageClassification", folder)(image).logits]


def timm_classifier(folder: str) -> tuple[Tensors, list[torch.Tensor]]:
    image = torch.randn(1, 3, 224, 224)
    return {"image": image}, [timm.create_model(f"local-dir:{folder}", True).eval()(image)]


def llama(folder: str) -> tuple[Tensors, list[torch.Tensor]]:
    """The last token of a text, after PyTorch has cached the others."""
    model = load("AutoModelForCausalLM", folder)
    tokens = tokenize(folder, [" ".join(TEXTS * 4)])["input_ids"]
    cache = model(tokens[:, :-1], use_cache=True).past_key_values
    inputs = {"input_ids": tokens[:, -1:]}
    for index, layer in enumerate(cache.layers):
        inputs[f"past_key_values.{index}.key"] = layer.keys.clone()
        inputs[f"past_key_values.{index}.value"] = layer.values.clone()
    logits = model(tokens[:, -1:], past_key_values=cache).logits
    return inputs, [logits, *(x for layer in cache.layers for x in (layer.keys, layer.values))]


CHECKPOINTS: dict[str, tuple[str, Peer]] = {
    "google-bert/bert-base-uncased": ("bert-base", bert),
    "openai-community/gpt2": ("gpt2", gpt2),
    "google/vit-base-patch16-224": ("vit-b16", classifier),
    "microsoft/resnet-50": ("resnet50", classifier),
    "timm/resnet18.a1_in1k": ("resnet18", timm_classifier),
    "HuggingFaceTB/SmolLM2-135M": ("llama", llama),
    "HuggingFaceTB/SmolLM2-135M-Instruct": ("llama", llama),
}


def compare(tool: str, name: str, scratch: Path) -> bool:
    model, peer = CHECKPOINTS[name]
    folder = snapshot_download(
        name, allow_patterns=["*.json", "*.txt", "model.safetensors"], ignore_patterns="*/*"
    )
    torch.manual_seed(0)
    inputs, outputs = peer(folder)
    command = [tool, "run", model, "--weights", folder, "--output-dir", str(scratch)]
    for key, tensor in inputs.items():
        np.save(scratch / f"{key}.npy", tensor.numpy())
        command += ["--input", f"{key}={scratch / key}.npy"]
    for index, tensor in enumerate(outputs):
        np.save(scratch / f"expected_{index}.npy", tensor.numpy())
        command += ["--expect", str(scratch / f"expected_{index}.npy")]

    def distance(index: int) -> float:
        ours = torch.from_numpy(np.load(scratch / f"output_{index}.npy"))
        return float((ours - outputs[index]).norm() / outputs[index].norm())

    cells = []
    for arm in ("baseline", "candidate"):
        run = subprocess.run([*command, "--arm", arm], stdout=subprocess.PIPE, text=True)
        if run.returncode != 0:
            print(f"{name} fails in the {arm}:\n{run.stdout}", file=sys.stderr)
            return False
        cells.append(f"{max(map(distance, range(len(outputs)))):.1e}")
    print(f"| {name} | `{model}` | {' | '.join(cells)} |", flush=True)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"default: {', '.join(CHECKPOINTS)}")
    parser.add_argument("--tool", default=DEFAULT_TOOL)
    args = parser.parse_args()
    if unknown := set(args.names) - set(CHECKPOINTS):
        parser.error(f"unknown checkpoints: {', '.join(sorted(unknown))}")
    torch.set_grad_enabled(False)
    print(f"PyTorch {torch.__version__}, Transformers {transformers.__version__}")
    agrees = True
    for name in args.names or CHECKPOINTS:
        with tempfile.TemporaryDirectory() as scratch:
            agrees &= compare(args.tool, name, Path(scratch))
    return 0 if agrees else 1


if __name__ == "__main__":
    sys.exit(main())
