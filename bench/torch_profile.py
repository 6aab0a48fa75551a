#!/usr/bin/env python3
"""Prints the microseconds that PyTorch's profiler gives each f32 GEMM, as a list in JSON.

The operands are laid out as for `rewrite-bench gemm`, and L2 is evicted before each launch.
"""

import argparse
import json

import torch
from torch.profiler import ProfilerActivity, profile


def microseconds(shape: str, launches: int) -> float:
    batch, m, k, n = map(int, shape.split(","))
    a, b = (torch.randn(batch, rows, k, device="cuda") for rows in (m, n))
    flood = torch.empty(256 << 20, dtype=torch.uint8, device="cuda")

    def launch() -> None:
        flood.zero_()
        torch.mm(a[0], b[0].T) if batch == 1 else torch.bmm(a, b.mT)
        torch.cuda.synchronize()

    launch()
    with profile(activities=[ProfilerActivity.CUDA]) as profiler:
        for _ in range(launches):
            launch()
    own = [e for e in profiler.events() if "FillFunctor" not in e.name and "Memset" not in e.name]
    return sum(float(event.device_time) for event in own) / launches


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shape", nargs="+", help="b,m,k,n")
    parser.add_argument("--launches", type=int, default=40)
    args = parser.parse_args()
    print(json.dumps([microseconds(shape, args.launches) for shape in args.shape]))


if __name__ == "__main__":
    main()
