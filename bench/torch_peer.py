#!/usr/bin/env python3
"""Prints PyTorch's version, and the milliseconds of ResNet50 under torch.compile.

The weights are frozen, and the model runs as a CUDA graph. Below f32 its channels are last.
"""

import argparse
import statistics
import time

import torch
from torch import nn


def conv_norm(inputs: int, outputs: int, window: int, stride: int = 1) -> list[nn.Module]:
    conv = nn.Conv2d(inputs, outputs, window, stride, window // 2, bias=False)
    return [conv, nn.BatchNorm2d(outputs)]


class Bottleneck(nn.Module):  # type: ignore[misc, unused-ignore]
    def __init__(self, inputs: int, width: int, stride: int) -> None:
        super().__init__()
        self.branch = nn.Sequential(
            *conv_norm(inputs, width, 1),
            nn.ReLU(),
            *conv_norm(width, width, 3, stride),
            nn.ReLU(),
            *conv_norm(width, 4 * width, 1),
        )
        projection = [] if inputs == 4 * width else conv_norm(inputs, 4 * width, 1, stride)
        self.shortcut = nn.Sequential(*projection)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.relu(self.branch(x) + self.shortcut(x))


def resnet50() -> nn.Module:
    layers, inputs = [*conv_norm(3, 64, 7, 2), nn.ReLU(), nn.MaxPool2d(3, 2, 1)], 64
    for stage, blocks in enumerate((3, 4, 6, 3)):
        for block in range(blocks):
            layers.append(Bottleneck(inputs, 64 << stage, 2 if stage > 0 and block == 0 else 1))
            inputs = 256 << stage
    return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(inputs, 1000))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("precision", choices=("f32", "tf32", "f16"))
    parser.add_argument("--batch", type=int, default=64)
    parser.add_argument("--device", default="cuda")
    args = parser.parse_args()

    uses_tf32 = args.precision == "tf32"
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = uses_tf32
    torch.backends.cudnn.benchmark = True
    torch.set_grad_enabled(False)
    dtype = torch.float16 if args.precision == "f16" else torch.float32
    layout = torch.contiguous_format if args.precision == "f32" else torch.channels_last
    model = resnet50().eval().to(args.device, dtype, memory_format=layout)
    image = torch.randn(args.batch, 3, 224, 224).to(args.device, dtype, memory_format=layout)
    options = {"freezing": True, "triton.cudagraphs": True}
    compiled = torch.compile(model, options=options)

    def seconds() -> float:
        start = time.perf_counter()
        compiled(image)
        if args.device == "cuda":
            torch.cuda.synchronize()
        return time.perf_counter() - start

    # The first calls compile, and record the graph.
    times = [seconds() for _ in range(40)][10:]
    print(torch.__version__, f"{statistics.median(times) * 1e3:.3f}")


if __name__ == "__main__":
    main()
