// RUN: mlir-opt %s --cse
// RUN: mlir-opt %s --canonicalize

func.func @sum(%x: i32, %y: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %0 = arith.addi %x, %y : i32
  %1 = arith.addi %0, %zero : i32
  return %1 : i32
}
func.func @difference(%x: i32, %y: i32) -> i32 {
  %0 = arith.subi %x, %y : i32
  return %0 : i32
}
func.func @product(%x: i32, %y: i32) -> i32 {
  %0 = arith.muli %x, %y : i32
  return %0 : i32
}
