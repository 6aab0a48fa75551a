"""Colour, progress and Ctrl-C, which depend on the terminal and on signals."""

import contextlib
import os
import pty
import signal
import subprocess
import sys
import time
from pathlib import Path

COMMAND = ["rewrite-bench", sys.argv[1], "--device", "cpu"]
QUICK = [*COMMAND, "--sampling-time", "0.01"]


def on_terminal(**variables):
    leader, follower = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", **variables}
    with subprocess.Popen(QUICK, stdout=follower, stderr=follower, env=environment):
        os.close(follower)
        output = b""
        with contextlib.suppress(OSError):
            while chunk := os.read(leader, 4096):
                output += chunk
    return output


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


def interrupt(folder):
    folder.mkdir(exist_ok=True)
    report = folder / "report.json"
    report.write_text("earlier results")
    process = subprocess.Popen(
        [*COMMAND, "--sampling-time", "3600", "--json", report],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    children = ["pgrep", "-P", str(process.pid)]
    time.sleep(1)
    workers = wait_for(lambda: subprocess.run(children, capture_output=True).stdout.split())
    process.send_signal(signal.SIGINT)
    assert process.wait() == -signal.SIGINT
    wait_for(lambda: not any(is_running(int(pid)) for pid in workers))
    assert list(folder.iterdir()) == [report]
    assert report.read_text() == "earlier results"


output = on_terminal()
assert b"\x1b[32mmatch" in output and b"sampling   [" in output
output = on_terminal(NO_COLOR="1")
assert b"match" in output and b"\x1b[0m" not in output
piped = subprocess.run(QUICK, capture_output=True, check=True)
assert b"\x1b" not in piped.stdout and piped.stderr == b""
interrupt(Path(sys.argv[2]))
