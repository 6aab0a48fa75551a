"""`write` prints functions with awkward names and locations. `check` takes outputs."""

import random
import sys
import unicodedata
from pathlib import Path

PIECES = [b"\n", b"\r", b"\0", b"\x1b[2J", b"\x7f", b"\xc2\x9b", b"\xff", b"\xe2\x82", b"\xc3\xa9"]
PIECES += [b'"', b"\\", b",", b"|", b"</script>", b"../", b" RUN: true", b" XFAIL: *"]

if sys.argv[1] == "write":
    choice = random.Random(1)
    choice.shuffle(PIECES)
    for start in range(0, len(PIECES), 3):
        name = "".join(f"\\{byte:02X}" for byte in b"".join(PIECES[start : start + 3]))
        print(f"""func.func @"{name}"(%x: f32, %y: f32) -> f32 {{
          %0 = arith.addf %x, %y : f32 loc("{name}":1:1)
          return %0 : f32
        }} loc("{name}")""")
else:
    for path in sys.argv[2:]:
        text = Path(path).read_bytes().decode().replace("\r\n", "").replace("\n", "")
        assert text and not any(unicodedata.category(c) == "Cc" for c in text), path
