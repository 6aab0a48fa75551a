"""Runs that get a signal, or lose a worker, at an exact point.

cut_short.py TRIPWIRE CASE... runs those functions of this file, in the current folder.
Tripwire.cpp sends the signals, from within the worker that has reached the point.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from signal import SIG_DFL, SIG_IGN, SIGHUP, SIGINT, SIGKILL, SIGTERM, signal

INPUTS = Path(__file__).parent
UOP = [INPUTS / "two-kernels.mlir", "--device", "cpu"]
FUNCTIONS = [INPUTS / "three-functions.mlir"]
QUICK = ["--sampling-time", "0.01"]
FAULTS = ["--load-pass-plugin", Path(sys.argv[1]).with_name("libFaultPasses.so")]
WRONG = [*FAULTS, "--candidate", "test-swap-operands{op=arith.subi}", "--reproducer-dir", "found"]
TEMPORARY = Path("temporary").resolve()
LOSS = "was killed from outside, and so was its replacement"


def start(arguments, ignored=(), **variables):
    def set_dispositions():
        for number in SIGINT, SIGTERM, SIGHUP:
            signal(number, SIG_IGN if number in ignored else SIG_DFL)

    print("rewrite-bench", *arguments, variables, flush=True)
    TEMPORARY.mkdir(exist_ok=True)
    for name in "count", "report.json":
        Path(name).unlink(missing_ok=True)
    return subprocess.Popen(
        ["rewrite-bench", *arguments],
        env={**os.environ, "TMPDIR": str(TEMPORARY), **variables},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
        preexec_fn=set_dispositions,
    )


def finish(process, status):
    """Returns the output, whose end shows that no worker is left to write more."""
    output = process.communicate()[0]
    print(output, flush=True)
    assert process.returncode == status, process.returncode
    assert not list(TEMPORARY.iterdir()) and not list(Path().glob("*.tmp-*"))
    return output


def tripwire(text, first, last, number, target):
    return {
        "LD_PRELOAD": sys.argv[1],
        "TRIPWIRE_TEXT": text if '"' in text else f'"verb":"{text}"',
        "TRIPWIRE_COUNT": "count",
        "TRIPWIRE_FIRST": str(first),
        "TRIPWIRE_LAST": str(last),
        "TRIPWIRE_SIGNAL": str(int(number)),
        "TRIPWIRE_TARGET": target,
    }


def signalled(arguments, text, count=1, number=SIGTERM, target="parent"):
    return finish(start(arguments, **tripwire(text, count, count, number, target)), -number)


def killed(arguments, text, times, first=1, number=SIGKILL):
    last = first + times - 1
    process = start(arguments, **tripwire(text, first, last, number, "worker"))
    output = finish(process, 0 if times == 1 else 2)
    assert Path("count").stat().st_size >= first + 1
    assert (LOSS in output) == (times == 2)
    return output


def read_report(is_interrupted, mismatches=0):
    """Checks what holds for every partial report, and keeps it for the test's later lines."""
    text = Path("report.json").read_text()
    Path(f"partial-{len(list(Path().glob('partial-*')))}.json").write_text(text)
    report = json.loads(text)
    summary = report["summary"]
    assert bool(summary.get("interrupted")) == is_interrupted
    assert ("interrupted by SIG" if is_interrupted else LOSS) in summary["error"]
    assert summary["exit_code"] == (1 if mismatches else 2)
    assert summary["checks"]["mismatch"] == mismatches and summary["verdicts"]["failed"] == 0
    assert not any(kernel["failure"] for kernel in report["kernels"])
    assert '"--no-verify"' not in text or not report["options"]["verify"]
    return report


def interrupted(arguments, *where, mismatches=0, **how):
    signalled([*arguments, "--json", "report.json"], *where, **how)
    return read_report(True, mismatches)


def having(report, field):
    return sum(bool(kernel.get(field)) for kernel in report["kernels"])


def checks(report):
    return sorted(kernel["check"]["status"] for kernel in report["kernels"])


def exits(code, *arguments):
    return finish(start(arguments), code)


def phases():
    timed = [*FUNCTIONS, *QUICK]
    assert interrupted(timed, "read")["kernels"] == []
    assert checks(interrupted(timed, "lower", 4, SIGINT, "group")) == ["skipped"]
    assert having(interrupted(timed, "profile", 3, SIGHUP), "ledger") == 2
    # A worker takes from 12 to 24 samples, and one worker alone gives no interval.
    assert having(interrupted(timed, "time", 7), "samples") == 0
    assert having(interrupted(timed, "time", 55, SIGTERM, "group"), "ratio_ci") == 3
    counted = [*FUNCTIONS, "--counts"]
    assert checks(interrupted(counted, "judge", 3)) == ["match", "skipped", "skipped"]
    report = interrupted([*UOP, "--counts"], '"finished":{', 1, SIGINT, "group")
    assert checks(report) == ["match", "skipped"]
    assert report["summary"]["model_check"]["status"] == "skipped"
    assert having(interrupted(["kernels", *UOP, "--reps", "2"], '"same_code"'), "run") == 1
    report = interrupted([*counted, *WRONG], "reduce", mismatches=1)
    assert having(report, "blame") == 1 and having(report, "reproducer") == 0


def meters():
    arguments = [*FUNCTIONS, "--counts", "--no-verify", "--measure", "memory"]
    report = interrupted(arguments, "read_meter", 4, SIGINT, "group")
    assert sum(k["candidate"]["peak_bytes"] is not None for k in report["kernels"]) == 1
    killed(arguments, "read_meter", 1)
    killed(arguments, "read_meter", 2)


def loading():
    """The main process is blocked on its input, and then on its output too."""
    for name in "input.mlir", "unread.json":
        os.mkfifo(name)
    process = start(["input.mlir", "--json", "report.json", "--html", "page.html"])
    with open("input.mlir", "w"):
        process.send_signal(SIGINT)
        finish(process, -SIGINT)
    assert read_report(True)["model"] == "input.mlir" and Path("page.html").exists()

    process = start(["input.mlir", "--json", "unread.json"])
    with open("input.mlir", "w"):
        process.send_signal(SIGINT)
        assert "interrupted by SIGINT" in process.stdout.readline()
        process.send_signal(SIGTERM)
        finish(process, -SIGTERM)

    process = start(["input.mlir", "--counts", "--no-verify"], ignored=[SIGHUP])
    with open("input.mlir", "w") as model:
        process.send_signal(SIGHUP)
        model.write(FUNCTIONS[0].read_text())
    finish(process, 0)


def commands():
    suite = ["suite", *FUNCTIONS, "--counts"]
    assert interrupted(suite, "read")["kernels"] == []
    # There is a batch for each of two pipelines.
    report = interrupted([*suite, "--no-verify"], "lower", 12)
    assert len(report["kernels"]) == 4 and report["suite"]["left_out"] == []
    rules = ["rules", *FUNCTIONS, *QUICK, "--ablate", "--candidate", "cse,canonicalize"]
    report = interrupted(rules, '"pipeline":"cse"')
    assert having(report, "ledger") == 3 and len(report["ablation"]) == 1
    growth = ["growth", *FUNCTIONS, "--grow-to", "12", "--sampling-time", "999"]
    report = interrupted(growth, "lower", 2)
    assert len(report["kernels"]) == 1 and report["growth"]

    output = signalled(["fuzz", "--count", "20"], "judge", 7)
    assert "interrupted" in output and "passed" not in output and "0 match" not in output
    Path("parts.mlir").write_text("// -----\n".join([FUNCTIONS[0].read_text()] * 3))
    output = signalled(["parts.mlir", "--split-input-file", "--counts", "--no-verify"], "read", 2)
    assert output.count("\ntotal ") == 1 and "cannot read" not in output

    sweep = ["sweep", "matmul", "--x", "m,n,k=2,3", "--device", "cpu", "--metric", "run"]
    signalled([*sweep, "--reps", "2", "--no-plot", "--name", "cut"], "time-kernels", 2)
    rows = next(Path().rglob("cut.csv")).read_text().splitlines()
    assert "not measured" not in rows[1] and "not measured" in rows[2]
    Path("rows.csv").write_text("2,2,2,,1,2,2,2\n3,3,3,,1,3,3,3\n")
    signalled(["gemm", "rows.csv", "--device", "cpu", "--csv", "table.csv"], "gemm", 2)
    assert len(Path("table.csv").read_text().splitlines()) == 2


def tuning():
    tune = ["tune", *UOP, "--max-upcast", "1", "--beam", "1", "--tuning-cache", "tuned.sqlite"]
    killed(tune, "tune-compile", 2)
    assert having(interrupted(tune, "tune-time", 2), "tuning") == 1
    assert killed([*tune, "--strict"], "tune-time", 1).count(" cached ") == 1
    killed([*tune, "--strict", "--ignore-cache"], "tune-compile", 1)


def gates():
    counted = [*FUNCTIONS, "--counts", "--no-verify"]
    limits = ["--max-ops", "99"]
    exits(0, *counted, *limits, "--json", "whole.json")
    export = ["--export", "bencher=bencher.json"]
    report = interrupted([*counted, *limits, *export], "lower", 3)
    assert [gate["gate"] for gate in report["summary"]["gates"]] == ["max-ops"]
    series = json.loads(Path("bencher.json").read_text())
    assert series and not any("total" in name for name in series)
    os.rename("report.json", "cut.json")
    assert "interrupted" in exits(2, "diff", "whole.json", "cut.json", *limits)
    assert "interrupted" in exits(2, "diff", "cut.json", "whole.json", *limits)
    assert "cut short" in exits(2, "cut.json", "--counts")
    assert "interrupted" in exits(0, "report", "cut.json")

    exits(0, *counted, "--shard", "2/2", "--json", "second.json")
    interrupted([*counted, "--shard", "1/2"], "lower", 3)
    os.rename("report.json", "first.json")
    exits(2, "merge", "second.json", "first.json", "--json", "report.json")
    assert len(read_report(True)["kernels"]) == 2


def workers():
    for arguments, text, first, number in [
        ([*FUNCTIONS, "--counts"], '"rewrite_bench_protocol"', 1, SIGTERM),
        ([*FUNCTIONS, "--counts"], "lower", 4, SIGHUP),
        ([*FUNCTIONS, *QUICK], "time", 9, SIGKILL),
        ([*FUNCTIONS, "--counts"], "judge", 3, SIGTERM),
        ([*UOP, "--counts"], '"running":"candidate"', 1, SIGKILL),
        (["kernels", *UOP, "--reps", "2"], '"event":true', 1, SIGKILL),
    ]:
        arguments += ["--json", "report.json"]
        killed(arguments, text, 1, first, number)
        assert set(checks(json.loads(Path("report.json").read_text()))) == {"match"}
        killed(arguments, text, 2, first, number)
        read_report(False)


def programs():
    """A wrapper of mlir-opt runs ACTION as it is asked to lower the second function."""
    wrapper = Path("wrapped-opt")
    wrapper.write_text(
        "#!/usr/bin/env bash\ninput=$(cat)\nif [[ $* == *cse* && $input == *@difference* ]]; then\n"
        '  printf x >> count; eval "$ACTION"\nfi\nexec mlir-opt "$@" <<< "$input"\n'
    )
    wrapper.chmod(0o755)
    arguments = [*FUNCTIONS, "--counts", "--no-verify", "--opt", "./wrapped-opt"]
    arguments += ["--json", "report.json"]
    # The pipe is read to its end once the wrapper's child is gone.
    os.mkfifo("held")
    process = start(arguments, ACTION="sleep 999 > held & wait")
    with open("held") as held:
        process.send_signal(SIGTERM)
        finish(process, -SIGTERM)
        held.read()
    assert len(read_report(True)["kernels"]) == 1

    finish(start(arguments, ACTION="[[ $(< count) != x ]] || kill -HUP $$"), 0)
    finish(start(arguments, ACTION="exit 137"), 2)
    assert Path("count").read_text() == "xx"
    read_report(False)
    assert "exited with code 255" in finish(start(arguments, ACTION="exit 255"), 3)


for case in sys.argv[2:]:
    globals()[case]()
