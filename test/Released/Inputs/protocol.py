"""Sends a worker the requests of protocol 1, for the kernel on standard input."""

import json
import socket
import subprocess
import sys

ours, theirs = socket.socketpair()
worker = subprocess.Popen(["sh", "-c", "exec rewrite-bench --worker 3<&0"], stdin=theirs)
theirs.close()
lines = ours.makefile()
assert json.loads(next(lines)) == {"rewrite_bench_protocol": 1}


def call(verb, **body):
    ours.sendall(json.dumps({"verb": verb, "body": body}).encode() + b"\n")
    return next(reply for reply in map(json.loads, lines) if "event" not in reply)


assert call("setup", pass_plugins=[], dialect_plugins=[], cold=False)["ok"]
assert call("validate", pipeline="uop-graph-rewrite", key="")["ok"]
assert "no-such-pass" in call("validate", pipeline="no-such-pass", key="")["error"]
lowered = call("lower", pipeline="uop-graph-rewrite", key="k", ir=sys.stdin.read(), steps=True)[
    "ok"
]
assert "uop.store_at" in lowered["ir"] and "uop.store_at" in lowered["index_ir"]
assert lowered["ops"] > 0 and lowered["rewrites"] > 0
assert {"pass", "rule", "removed", "added"} <= lowered["steps"][-1].keys()
assert call("time", pipeline="uop-graph-rewrite", key="k")["ok"] > 0
ours.shutdown(socket.SHUT_WR)
assert worker.wait() == 0
