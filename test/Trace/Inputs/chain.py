"""Prints a function with N links that fold or are rewritten, and an arith.remui halfway."""

import sys

links = int(sys.argv[1])
print("func.func @chain(%v0: i32, %y: i32) -> i32 {")
print("%zero = arith.constant 0 : i32\n%two = arith.constant 2 : i32")
for i in range(links):
    print(f"%a{i} = arith.addi %v{i}, %zero : i32")
    print(f"%b{i} = arith.muli %a{i}, %two : i32")
    print(f"%c{i} = arith.muli %b{i}, %y : i32")
    print(f"%d{i} = arith.addi %c{i}, %v{i} : i32")
    print(f"%v{i + 1} = arith.{'remui' if i == links // 2 else 'subi'} %d{i}, %y : i32")
print(f"return %v{links} : i32\n}}")
