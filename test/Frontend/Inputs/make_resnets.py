"""One set of weights for `tiny`, saved in many ways, and checkpoints that are not right."""

import os
import pickle
import shutil
import zipfile
from pathlib import Path

import numpy as np
from weights import coarse, configure, resnet, save, save_shards, save_views

rng = np.random.default_rng(0)
np.save("image.npy", rng.standard_normal((3, 3, 18, 18), np.float32))
own, theirs = {}, {}
for name, other, shape in resnet([1, 1], True, width=6, classes=10):
    span = (0.5, 1.5) if name.endswith("_var") else (-0.5, 0.5)
    own[name] = theirs[other] = coarse(rng, shape, *span)

save("own.safetensors", own)
save("wrapped.safetensors", {f"module.{k}": v for k, v in own.items()}, "F16")
save("hub/model.safetensors", theirs, "BF16")
configure("hub", model_type="resnet", depths=[1, 1], layer_type="bottleneck")
save_shards("shards", theirs, 3)
shutil.copy("hub/config.json", "shards")
shutil.copytree("shards", "no-index", ignore=shutil.ignore_patterns("*.json"))

for folder in ("blobs", "refs", "snapshots/abc"):
    os.makedirs(f"cache/{folder}")
Path("cache/refs/main").write_text("abc")
for number, name in enumerate(sorted(os.listdir("shards"))):
    shutil.copy(f"shards/{name}", f"cache/blobs/{number}")
    os.symlink(f"../../blobs/{number}", f"cache/snapshots/abc/{name}")

save("typo.safetensors", {k.replace("2.0.conv2", "2.0.conv_2"): v for k, v in own.items()})
save("shape.safetensors", {**own, "fc.bias": np.zeros(7)})
save("twice.safetensors", {f"{p}.{k}": v for p in ("ema", "net") for k, v in own.items()})
save("squeeze.safetensors", {**own, "layer1.0.se.fc1.weight": np.zeros(2)})
save("two/a.safetensors", own)
save("two/b.safetensors", own)
shutil.copytree("shards", "gap", ignore=shutil.ignore_patterns("*2-of*"))
shutil.copytree("cache/snapshots/abc", "copied", symlinks=True)
shutil.copytree("hub", "stride")
configure("stride", model_type="resnet", downsample_in_bottleneck=True)
save("blur/model.safetensors", own)
configure("blur", architecture="resnetblur50")
os.mkdir("zip")
with zipfile.ZipFile("zip/pytorch_model.bin", "w") as archive:
    archive.writestr("archive/data.pkl", pickle.dumps({}))
Path("old.pth").write_bytes(pickle.dumps(list(range(9)), protocol=2))
Path("lfs.safetensors").write_text("version https://git-lfs.github.com/spec/v1\nsize 1\n")

save_views("binary", {name: shape for _, name, shape in resnet([1, 1], True, 6, classes=2)})
configure("binary", model_type="resnet")
save_views("labels", {name: shape for _, name, shape in resnet([1, 1], True, 6, classes=3)})
configure("labels", model_type="resnet", id2label={0: "cat", 1: "dog", 2: "fox"})

DEPTHS = {18: [2] * 4, 34: [3, 4, 6, 3], 50: [3, 4, 6, 3], 101: [3, 4, 23, 3], 152: [3, 8, 36, 3]}
for layers, depths in DEPTHS.items():
    save_views(f"resnet{layers}", {name: shape for _, name, shape in resnet(depths, layers > 34)})
