"""Colour and progress, which depend on the terminal."""

import contextlib
import os
import pty
import subprocess
import sys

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


output = on_terminal()
assert b"\x1b[32mmatch" in output and b"sampling   [" in output
output = on_terminal(NO_COLOR="1")
assert b"match" in output and b"\x1b[0m" not in output
piped = subprocess.run(QUICK, capture_output=True, check=True)
# A busy machine may get a note that sampling takes longer than it was given.
assert not any(mark in piped.stdout + piped.stderr for mark in (b"\x1b", b"\r", b"sampling   ["))
