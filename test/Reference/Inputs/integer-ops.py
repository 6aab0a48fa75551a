"""Prints a function that applies each integer op to seeded constants, on which it is defined."""

import random

ARITH = [
    "addi",
    "subi",
    "muli",
    "divsi",
    "divui",
    "ceildivsi",
    "ceildivui",
    "floordivsi",
    "remsi",
    "remui",
    "andi",
    "ori",
    "xori",
    "shli",
    "shrsi",
    "shrui",
    "minsi",
    "minui",
    "maxsi",
    "maxui",
]
INDEX = [
    "add",
    "sub",
    "mul",
    "divs",
    "divu",
    "ceildivs",
    "ceildivu",
    "floordivs",
    "rems",
    "remu",
    "and",
    "or",
    "xor",
    "shl",
    "shrs",
    "shru",
    "mins",
    "minu",
    "maxs",
    "maxu",
]
PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]

# Each has its text, the type of its operands, and those of its results.
ops = [(f"arith.{name} %x, %y : i8", "i8", ["i8"]) for name in ARITH]
ops += [(f"index.{name} %x, %y", "index", ["index"]) for name in INDEX]
ops += [(f"arith.cmpi {name}, %x, %y : i8", "i8", ["i1"]) for name in PREDICATES]
ops += [(f"index.cmp {name}(%x, %y)", "index", ["i1"]) for name in PREDICATES]
ops += [(f"arith.mul{sign}i_extended %x, %y : i8", "i8", ["i8", "i8"]) for sign in "su"]
ops += [("arith.addui_extended %x, %y : i8, i1", "i8", ["i8", "i1"])]
for name, to in [("extsi", "i70"), ("extui", "i70"), ("trunci", "i3")]:
    ops.append((f"arith.{name} %x : i8 to {to}", "i8", [to]))
for name in ["arith.index_cast", "arith.index_castui", "index.casts", "index.castu"]:
    ops.append((f"{name} %x : i8 to index", "i8", ["index"]))

choice = random.Random(1)
body: list[str] = []
results: list[str] = []
types: list[str] = []
for text, operand, own in ops:
    for x_sign, y_sign in [(1, 1), (1, -1), (-1, 1), (-1, -1), (0, 0)]:
        x, y = x_sign * choice.randint(1, 127), y_sign * choice.randint(1, 7)
        if y == 0:
            x = y = choice.randint(1, 7)
        n = len(body)
        body.append(f"%x{n} = arith.constant {x} : {operand}")
        body.append(f"%y{n} = arith.constant {y} : {operand}")
        body.append(f"%r{n}:{len(own)} = " + text.replace("%x", f"%x{n}").replace("%y", f"%y{n}"))
        results += [f"%r{n}#{place}" for place in range(len(own))]
        types += own
print(f"func.func @all() -> ({', '.join(types)}) {{", *body, sep="\n")
print(f"return {', '.join(results)} : {', '.join(types)}\n}}")
