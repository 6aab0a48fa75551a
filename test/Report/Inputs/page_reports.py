"""Prints the report on standard input, changed as the argument says."""

import copy
import json
import sys

MARKUP = "</script><img src=x><!--"
STATISTICS = ["mean", "median", "min", "p05", "p25", "p75", "p95", "max"]


def give_every_metric(report):
    """100 kernels with long names, of which the last is the most used."""
    originals = report["kernels"]
    report["kernels"] = []
    for index in range(100):
        kernel = copy.deepcopy(originals[index % len(originals)])
        kernel.update(index=index, name=f"k{index}_" + "long" * 20, count=index + 1)
        kernel.update(check=originals[0]["check"], blame=None)
        kernel["layers"] = ["a.long.layer" * 10] * kernel["count"]
        kernel["run"] = {"flops": 1e6, "bytes": 1e6, "same_code": False}
        kernel["metrics"] = [
            {"name": "spills", "unit": "slots", "exact": True, "baseline": 8, "candidate": 6}
        ]
        for arm, factor in (("baseline", 1), ("candidate", 2)):
            times = [1e6 / factor + launch for launch in range(20)]
            run = {"number": 20, "samples_ns": times} | {f"{name}_ns": 1 for name in STATISTICS}
            kernel[arm].update(instructions=10**9 + 10**8 * factor, peak_bytes=3**factor << 20)
            kernel[arm].update(run=run, codegen_ns=1e8 * factor)
        report["kernels"].append(kernel)
    report["timer"] = dict(
        clock="steady", warmup=1, number=20, repeat=1, min_repeat_ms=0, clear_l2=False
    )


def give_awkward_text(report):
    """Markup in every name, and IR that is very long and very wide."""
    report.update(label=MARKUP, model=MARKUP)
    report["summary"]["interrupted"] = True
    for kernel in report["kernels"]:
        kernel["name"] += MARKUP + " %/+&#"
        kernel["layers"] = [MARKUP] * kernel["count"]
        for step in kernel["steps"]:
            step["pass"] += MARKUP
        for row in kernel["ledger"]["rows"]:
            row["pass"] += MARKUP
        if kernel.get("blame"):
            kernel["blame"]["rule"] += MARKUP
            continue
        for digit, arm in enumerate(("baseline", "candidate")):
            lines = [f'  %0 = a.const "{"0" * 9000}{digit}{"0" * 9000}" {{a = "{MARKUP}"}}']
            lines += [f"  %{n} = a.op{digit * (n > 500)} {n}" for n in range(1, 1000)]
            kernel[arm]["ir"] = "\n".join(lines)


if __name__ == "__main__":
    stored = json.load(sys.stdin)
    {"metrics": give_every_metric, "awkward": give_awkward_text}[sys.argv[1]](stored)
    json.dump(stored, sys.stdout)
