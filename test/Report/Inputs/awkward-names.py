"""Writes inputs whose names are seeded and awkward, and checks what is made of them."""

import json
import os
import random
import re
import sys
import unicodedata
from pathlib import Path

CONTROLS = [b"\n", b"\r", b"\t", b"\x1b[2J", b"\x7f", b"\xc2\x9b", "\u2028".encode()]
INVALID = [b"\xff", b"\xe2\x82"]
MARKUP = [b'"', b"\\", b",", b"|", b"</script>", b"../", b"\0", "é".encode()]
DIRECTIVES = [b" RUN: true", b" XFAIL: *", b" CHECK-NOT: x", b" CHECK{LITERAL}: x", b" END."]
SUBSTITUTIONS = [b"%s", b"%(line)", b"%if ", b"#_MARKER_#"]
NAMES = {"name", "model", "commit", "label", "layers", "rule", "pass", "family"}
choice = random.Random(1)


def jumble(pieces):
    return b"".join(choice.sample(pieces, len(pieces)))


def literal(name):
    return '"' + "".join(f"\\{byte:02X}" for byte in name) + '"'


def write():
    pieces = CONTROLS + INVALID + MARKUP + DIRECTIVES
    choice.shuffle(pieces)
    with open(b"names" + jumble(CONTROLS + INVALID + DIRECTIVES) + b".mlir", "w") as file:
        for name in (literal(b"".join(pieces[start::6])) for start in range(6)):
            file.write(f"""func.func @{name}(%x: f32, %y: f32) -> f32 {{
              %0 = arith.addf %x, %y : f32 loc({name}:1:1)
              return %0 : f32
            }} loc({name})\n""")
    for tag in "label", "commit", "machine":
        Path(tag).write_bytes(jumble(CONTROLS + INVALID))
    # The path of the rules goes into RUN lines.
    folder = os.fsdecode(b"rules" + jumble(CONTROLS[3:] + DIRECTIVES[:3] + SUBSTITUTIONS))
    os.mkdir(folder)
    # --ablate names the rule in a glob, which must be UTF-8.
    rule = literal(b"a" + jumble(CONTROLS + DIRECTIVES[:3]).replace(b"[", b"") + b"z")
    Path(folder, "wrong.mlir").write_text(f"""pdl.pattern @{rule} : benefit(1) {{
      %x = pdl.operand
      %y = pdl.operand
      %type = pdl.type
      %op = pdl.operation "arith.addf"(%x, %y : !pdl.value, !pdl.value) -> (%type : !pdl.type)
      pdl.rewrite %op {{
        %new = pdl.operation "arith.subf"(%x, %y : !pdl.value, !pdl.value) -> (%type : !pdl.type)
        pdl.replace %op with %new
      }}
    }}""")


def spoil(path):
    """Prints the report with raw names and messages, as release 0.1.0 could store them."""
    report = json.loads(Path(path).read_text())
    raw = jumble(CONTROLS).decode()
    report |= {"model": raw, "label": raw, "commit": raw}
    for kernel in report["kernels"]:
        kernel["layers"] = [raw]
        kernel["check"]["reason"] += raw
        kernel["blame"] |= {"pass": raw, "rule": raw}
        for row in kernel["ledger"]["rows"]:
            row |= {"pass": raw, "reasons": {raw: 1}}
    print(json.dumps(report))


def check_text(text, allowed, where):
    bad = [c for c in text if unicodedata.category(c) in ("Cc", "Zl") and c not in allowed]
    assert not bad, (where, bad)


def check_json(value, field):
    if isinstance(value, str):
        check_text(value, "" if field in NAMES else "\n\t", field)
    for member in value if isinstance(value, list) else []:
        check_json(member, field)
    for key, member in value.items() if isinstance(value, dict) else []:
        check_text(key, "", field)
        check_json(member, key)


def check(*paths):
    for path in paths:
        text = Path(path).read_bytes().decode().replace("\r\n", "\n")
        assert text, path
        check_text(text, "\n\t" if path.endswith("html") else "\n", path)
        if text[0] in "[{":
            check_json(json.loads(text), path)


def directives(*paths):
    assert {Path(path).suffix for path in paths} == {".mlir", ".txt"}
    for path in paths:
        text = re.sub(r"^// RUN:|^// END\.$", "", Path(path).read_text(), flags=re.M)
        assert not re.search(r"(RUN|XFAIL|CHECK[-A-Z{}]*):|END\.$", text, re.M), path


STEPS = {step.__name__: step for step in (write, spoil, check, directives)}
STEPS[sys.argv[1]](*sys.argv[2:])
