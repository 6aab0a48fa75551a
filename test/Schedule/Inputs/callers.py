"""Prints 24 functions that call one helper."""

# The attribute's long name makes the helper's text large, with few ops to lower.
name = "unused_" + "x" * 300
print("func.func private @helper(%v0: f32) -> f32 {\n%one = arith.constant 1.0 : f32")
for step in range(40):
    op = "mulf" if step % 4 else "subf"
    print(f"%v{step + 1} = arith.{op} %v{step}, %one {{{name}}} : f32")
print("%c = arith.constant 777.0 : f32\n%y = arith.addf %v40, %c : f32\nreturn %y : f32\n}")
for number in range(24):
    print(f"func.func @f{number}(%v0: f32) -> f32 {{")
    for step in range(number % 3 + 1):
        print(f"%v{step + 1} = call @helper(%v{step}) : (f32) -> f32")
    print(f"return %v{step + 1} : f32\n}}")
