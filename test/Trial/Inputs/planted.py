"""Writes wrong rules, each wrong only at some edge, and a function for each.

Usage: planted.py PREFIX, which writes PREFIX.pdll and PREFIX.mlir. A rule matches only the op that
has its name as an attribute, which `$` stands for. With --check REPORT, it instead demands that
every function is a mismatch, and is blamed on its own rule.
"""

import json
import sys
from pathlib import Path

PLANTED = {}


def plant(name, arguments, result, body, match, replacement):
    function = (
        f"func.func @{name}({arguments}) -> {result} {{\n  {body}\n  return %r : {result}\n}}"
    )
    rule = f"Pattern {name} {{ let r = {match} {{{name}}}; replace r with {replacement}; }}"
    PLANTED[name] = function.replace("$", f"{{{name}}}").replace("; ", "\n  "), rule


def constant(value, of):
    return f'op<arith.constant> {{value = attr<"{value} : {of}">}} -> (type<"{of}">)'


def make(op, of, *operands, attributes=""):
    return f'op<{op}>({", ".join(operands)}) {attributes} -> (type<"{of}">)'


def swap(name, of, old, new):
    """`old x, y` becomes `new x, y`."""
    body = f"%r = {old} %x, %y $ : {of}"
    match = f"op<{old}>(x: Value, y: Value)"
    plant(name, f"%x: {of}, %y: {of}", of, body, match, make(new, of, "x", "y"))


def by_constant(name, of, old, value, replacement):
    """`old x, value` becomes `replacement`."""
    body = f"%c = arith.constant {value} : {of}; %r = {old} %x, %c $ : {of}"
    plant(name, f"%x: {of}", of, body, f"op<{old}>(x: Value, c: Value)", replacement)


def undo(name, of, first, second, value=None):
    """`second (first x, y), y` becomes `x`."""
    body = f"%t = {first} %x, %y : {of}; %r = {second} %t, %y $ : {of}"
    if value is not None:
        body = f"%y = arith.constant {value} : {of}; {body}"
    arguments = f"%x: {of}" + (f", %y: {of}" if value is None else "")
    match = f"op<{second}>(op<{first}>(x: Value, y: Value), y)"
    plant(name, arguments, of, body, match, "x")


def round_trip(name, of, there, middle, back):
    body = f"%t = {there} %x : {of} to {middle}; %r = {back} %t $ : {middle} to {of}"
    plant(name, f"%x: {of}", of, body, f"op<{back}>(op<{there}>(x: Value))", "x")


def compare(name, op, of, old, new, against=None):
    """The predicate `old` becomes the one with the number `new`."""
    body = f"%r = {op} {old}, %x, %y $ : {of}"
    if against is not None:
        body = f"%y = arith.constant {against} : {of}; {body}"
    arguments = f"%x: {of}" + (f", %y: {of}" if against is None else "")
    replacement = make(op, "i1", "x", "y", attributes=f'{{predicate = attr<"{new} : i64">}}')
    plant(name, arguments, "i1", body, f"op<{op}>(x: Value, y: Value)", replacement)


# Signs.
by_constant(
    "HalveByShift", "i32", "arith.divsi", 2, make("arith.shrsi", "i32", "x", constant(1, "i32"))
)
by_constant(
    "RemainderByMask", "i32", "arith.remsi", 8, make("arith.andi", "i32", "x", constant(7, "i32"))
)
swap("FloorIsTruncation", "i64", "arith.floordivsi", "arith.divsi")
swap("UnsignedMaximum", "i16", "arith.maxsi", "arith.maxui")
swap("LogicalShift", "i8", "arith.shrsi", "arith.shrui")
plant(
    "UnsignedIndexDivision",
    "%x: index, %y: index",
    "index",
    "%r = index.divs %x, %y $",
    "op<index.divs>(x: Value, y: Value)",
    make("index.divu", "index", "x", "y"),
)
compare("UnsignedLess", "arith.cmpi", "i32", "slt", 6)
plant(
    "ZeroExtend",
    "%x: i8",
    "i32",
    "%r = arith.extsi %x $ : i8 to i32",
    "op<arith.extsi>(x: Value)",
    make("arith.extui", "i32", "x"),
)
plant(
    "UnsignedToFloat",
    "%x: i32",
    "f32",
    "%r = arith.sitofp %x $ : i32 to f32",
    "op<arith.sitofp>(x: Value)",
    make("arith.uitofp", "f32", "x"),
)

# Overflow.
undo("MultiplyThenDivide", "i32", "arith.muli", "arith.divsi", 3)
undo("ShiftThereAndBack", "i64", "arith.shli", "arith.shrsi", 1)
undo("DoubleThenHalve", "f32", "arith.mulf", "arith.divf", "2.0")
plant(
    "SuccessorIsGreater",
    "%x: i64",
    "i1",
    "%c = arith.constant 1 : i64; %t = arith.addi %x, %c : i64; "
    "%r = arith.cmpi sgt, %t, %x $ : i64",
    "op<arith.cmpi>",
    constant(1, "i1"),
)
plant(
    "AbsoluteIsPositive",
    "%x: i32",
    "i1",
    "%c = arith.constant 0 : i32; %t = math.absi %x : i32; %r = arith.cmpi sge, %t, %c $ : i32",
    "op<arith.cmpi>",
    constant(1, "i1"),
)
plant(
    "PromiseNoWrap",
    "%c: i1, %x: i32, %y: i32",
    "i32",
    "%t = arith.addi %x, %y overflow<nsw> : i32; %u = arith.addi %x, %y : i32; "
    "%r = arith.select %c, %t, %u $ : i32",
    "op<arith.select>(c: Value, t: Value, u: Value)",
    "t",
)
by_constant(
    "CeilingByAdding",
    "i32",
    "arith.ceildivui",
    4,
    make("arith.divui", "i32", make("arith.addi", "i32", "x", constant(3, "i32")), "c"),
)

# Widths.
round_trip("NarrowThenWiden", "i64", "arith.trunci", "i32", "arith.extsi")
round_trip("ThroughIndex", "i128", "arith.index_cast", "index", "arith.index_cast")
round_trip("ThroughFloat", "i32", "arith.sitofp", "f32", "arith.fptosi")
round_trip("ThroughHalf", "f32", "arith.truncf", "f16", "arith.extf")
by_constant("MaskIsWhole", "i33", "arith.andi", 4294967295, "x")

# NaNs and infinities.
swap("MaximumDropsNan", "f32", "arith.maximumf", "arith.maxnumf")
swap("MinimumKeepsNan", "bf16", "arith.minnumf", "arith.minimumf")
compare("UnorderedLess", "arith.cmpf", "f64", "olt", 11)
undo("AddThenSubtract", "f32", "arith.addf", "arith.subf")
plant(
    "SelfDifference",
    "%x: f16",
    "f16",
    "%r = arith.subf %x, %x $ : f16",
    "op<arith.subf>",
    constant("0.0", "f16"),
)
plant(
    "SelfEqual",
    "%x: f32",
    "i1",
    "%r = arith.cmpf oeq, %x, %x $ : f32",
    "op<arith.cmpf>",
    constant(1, "i1"),
)

# The sign of zero.
by_constant("AddZero", "f32", "arith.addf", "0.0", "x")
plant(
    "NegateBySubtracting",
    "%x: f64",
    "f64",
    "%r = arith.negf %x $ : f64",
    "op<arith.negf>(x: Value)",
    make("arith.subf", "f64", constant("0.0", "f64"), "x"),
)
plant(
    "SwapAndNegate",
    "%x: f32, %y: f32",
    "f32",
    "%r = arith.subf %x, %y $ : f32",
    "op<arith.subf>(x: Value, y: Value)",
    make("arith.negf", "f32", make("arith.subf", "f32", "y", "x")),
)
by_constant("HalfPowerIsRoot", "f32", "math.powf", "0.5", make("math.sqrt", "f32", "x"))

# Empty loops and tensors.
plant(
    "LoopAlwaysRuns",
    "%low: index, %high: index",
    "i32",
    "%one = arith.constant 1 : index; %a = arith.constant 5 : i32; %b = arith.constant 6 : i32; "
    "%r = scf.for %i = %low to %high step %one iter_args(%t = %a) -> i32 { scf.yield %b : i32 } $",
    "op<scf.for>",
    constant(6, "i32"),
)
plant(
    "TensorIsNotEmpty",
    "%x: tensor<?xf32>",
    "i1",
    "%c = arith.constant 0 : index; %n = tensor.dim %x, %c : tensor<?xf32>; "
    "%r = arith.cmpi ne, %n, %c $ : index",
    "op<arith.cmpi>",
    constant(1, "i1"),
)

# Aliases.
plant(
    "ArgumentsDiffer",
    "%a: memref<i32>, %b: memref<i32>, %x: i32, %y: i32",
    "i32",
    "memref.store %x, %a[] : memref<i32>; memref.store %y, %b[] : memref<i32>; "
    "%t = memref.load %a[] : memref<i32>; %r = arith.maxsi %t, %x $ : i32",
    "op<arith.maxsi>(t: Value, x: Value)",
    "x",
)
plant(
    "PlacesDiffer",
    "%a: tensor<500xi32>, %i: index, %j: index, %x: i32",
    "i32",
    "%t = tensor.insert %x into %a[%i] : tensor<500xi32>; "
    "%r = tensor.extract %t[%j] $ : tensor<500xi32>",
    "op<tensor.extract>(op<tensor.insert>(x: Value, a: Value, i: Value), j: Value)",
    make("tensor.extract", "i32", "a", "j"),
)

# Boundaries.
compare("OffByOne", "arith.cmpi", "i32", "slt", 3, against=73519)
compare("OffByOneFloat", "arith.cmpf", "f32", "ogt", 3, against="0.3")
compare("EqualIsLess", "arith.cmpi", "i64", "ult", 7)
by_constant("DropClamp", "i32", "arith.minsi", 1000000, "x")
plant(
    "RoundToEven",
    "%x: vector<3xf32>",
    "vector<3xf32>",
    "%r = math.round %x $ : vector<3xf32>",
    "op<math.round>(x: Value)",
    make("math.roundeven", "vector<3xf32>", "x"),
)
plant(
    "CountIsSmall",
    "%x: i32",
    "i1",
    "%c = arith.constant 32 : i32; %t = math.ctlz %x : i32; %r = arith.cmpi ult, %t, %c $ : i32",
    "op<arith.cmpi>",
    constant(1, "i1"),
)
plant(
    "DivideBeforeChoosing",
    "%x: i32, %y: i32",
    "i32",
    "%c0 = arith.constant 0 : i32; %c1 = arith.constant 1 : i32; "
    "%z = arith.cmpi eq, %y, %c0 : i32; "
    "%d = arith.select %z, %c1, %y : i32; %r = arith.divui %x, %d $ : i32",
    "op<arith.divui>(x: Value, op<arith.select>(z: Value, c: Value, y: Value))",
    make("arith.divui", "i32", "x", "y"),
)

if sys.argv[1] == "--check":
    kernels = json.loads(Path(sys.argv[2]).read_text())["kernels"]
    blamed = {kernel["name"]: (kernel.get("blame") or {}).get("rule") for kernel in kernels}
    missed = [name for name in PLANTED if blamed[name] != name]
    assert not missed, missed
    print(f"{len(PLANTED)} caught and blamed")
else:
    for suffix, texts in zip((".mlir", ".pdll"), zip(*PLANTED.values(), strict=True), strict=True):
        Path(sys.argv[1] + suffix).write_text("\n".join(texts) + "\n")
