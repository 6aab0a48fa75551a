"""Writes checkpoints, in the layouts of Transformers, timm and torchvision."""

import json
import math
import struct
from pathlib import Path

import numpy as np


def encode(array, dtype):
    if dtype == "BF16":
        return (array.astype("<f4").view("<u4") >> 16).astype("<u2").tobytes()
    return array.astype({"F32": "<f4", "F16": "<f2"}[dtype]).tobytes()


def write(path, header, data=b"", size=0):
    """What `data` leaves of `size` bytes is a hole, which takes no room."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    text = json.dumps({"__metadata__": {"format": "pt"}, **header}).encode()
    with open(path, "wb") as file:
        file.write(struct.pack("<Q", len(text)) + text + data)
        file.truncate(8 + len(text) + max(size, len(data)))


def save(path, arrays, dtype="F32"):
    header, data = {}, b""
    for name, array in arrays.items():
        start, data = len(data), data + encode(array, dtype)
        header[name] = {"dtype": dtype, "shape": array.shape, "data_offsets": [start, len(data)]}
    write(path, header, data)


def save_shards(folder, arrays, count, dtype="F32"):
    files = [f"model-{i + 1:05}-of-{count:05}.safetensors" for i in range(count)]
    places = {name: files[i % count] for i, name in enumerate(arrays)}
    for file in files:
        save(f"{folder}/{file}", {k: v for k, v in arrays.items() if places[k] == file}, dtype)
    Path(folder, "model.safetensors.index.json").write_text(json.dumps({"weight_map": places}))


def save_views(folder, shapes, starts=None, pool=b""):
    """A large model in a small file: its tensors overlap in `pool`, or else are zeros."""
    header = {}
    for name, shape in shapes.items():
        start = 4 * starts[name] if starts else 0
        offsets = [start, start + 4 * math.prod(shape)]
        header[name] = {"dtype": "F32", "shape": shape, "data_offsets": offsets}
    size = max(entry["data_offsets"][1] for entry in header.values())
    write(f"{folder}/model.safetensors", header, pool, size)


def configure(folder, **config):
    Path(folder, "config.json").write_text(json.dumps(config))


def coarse(rng, shape, low, high):
    """Values that f16 and bf16 both hold exactly."""
    return (np.round(rng.uniform(low, high, shape) * 64) / 64).astype(np.float32)


def affine(name, *shape):
    return {f"{name}.weight": shape, f"{name}.bias": shape[:1]}


def resnet(depths, bottleneck, width=64, classes=1000):
    """The name in torchvision, the name in Transformers and the shape of each tensor."""

    def unit(conv, norm, theirs, *shape):
        yield f"{conv}.weight", f"resnet.{theirs}.convolution.weight", (*shape, shape[-1])
        for kind in ("weight", "bias", "running_mean", "running_var", "num_batches_tracked"):
            yield f"{norm}.{kind}", f"resnet.{theirs}.normalization.{kind}", shape[:1]

    yield from unit("conv1", "bn1", "embedder.embedder", width, 3, 7)
    inputs = width
    for stage, depth in enumerate(depths):
        inner = width << stage
        convs = [(inner, 1), (inner, 3), (4 * inner, 1)] if bottleneck else [(inner, 3)] * 2
        for block in range(depth):
            own, theirs = f"layer{stage + 1}.{block}", f"encoder.stages.{stage}.layers.{block}"
            if inputs != convs[-1][0]:
                names = f"{own}.downsample.0", f"{own}.downsample.1", f"{theirs}.shortcut"
                yield from unit(*names, convs[-1][0], inputs, 1)
            for i, (outputs, window) in enumerate(convs):
                names = f"{own}.conv{i + 1}", f"{own}.bn{i + 1}", f"{theirs}.layer.{i}"
                yield from unit(*names, outputs, inputs, window)
                inputs = outputs
    yield "fc.weight", "classifier.1.weight", (classes, inputs)
    yield "fc.bias", "classifier.1.bias", (classes,)
