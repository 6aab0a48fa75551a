"""edit.py CACHE KERNEL ACTIONS: makes those the winner, which timing would leave to chance."""

import sqlite3
import sys

with sqlite3.connect(sys.argv[1]) as cache:
    changed = cache.execute("UPDATE winners SET actions = ? WHERE name = ?", sys.argv[:1:-1])
    assert changed.rowcount == 1
