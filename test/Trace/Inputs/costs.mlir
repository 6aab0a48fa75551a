func.func @small(%a: i32) -> i32 {
  %0 = arith.constant 0 : i32
  %1 = arith.addi %a, %0 : i32
  return %1 : i32
}

func.func @large(%a: i32, %b: i32) -> i32 {
  %0 = arith.constant 3 : i32
  %1 = arith.addi %a, %0 : i32
  %2 = arith.addi %1, %0 : i32
  %3 = arith.muli %2, %b : i32
  %4 = arith.addi %3, %0 : i32
  %5 = arith.addi %4, %0 : i32
  %6 = arith.subi %5, %b : i32
  return %6 : i32
}
