// Identities that look true and are not. No rule may apply one.
// RUN: uop-opt %s --uop-simplify | FileCheck %s

// Not 0: a = 3 gives 3.
// CHECK-LABEL: @mod_of_mod
// CHECK: uop.mod
// CHECK: uop.mod
// a * 5 % 12 % 5
func.func @mod_of_mod() -> index {
  %a = uop.range axis 0 extent 4
  %c5 = uop.const 5 : index
  %0 = uop.mul %a, %c5 : index
  %c12 = uop.const 12 : index
  %1 = uop.mod %0, %c12 : index
  %2 = uop.mod %1, %c5 : index
  return %2 : index
}

// Not -(a / 2): a = 1 gives -1.
// CHECK-LABEL: @negative_divisor
// CHECK: uop.const -2
// CHECK: uop.div
// a / -2
func.func @negative_divisor() -> index {
  %a = uop.range axis 0 extent 2
  %cm2 = uop.const -2 : index
  %0 = uop.div %a, %cm2 : index
  return %0 : index
}

// Rounding toward zero would give 0 here; rounding down gives -1.
// CHECK-LABEL: @shifted_dividend
// CHECK: uop.const -1
// CHECK: return
// (a - 2) / 4
func.func @shifted_dividend() -> index {
  %a = uop.range axis 0 extent 2
  %c2 = uop.const 2 : index
  %0 = uop.sub %a, %c2 : index
  %c4 = uop.const 4 : index
  %1 = uop.div %0, %c4 : index
  return %1 : index
}

// Rounding down, this is -a only while a < 11.
// CHECK-LABEL: @near_multiple
// CHECK: uop.const -10
// CHECK: uop.div
// a * -10 / 11
func.func @near_multiple() -> index {
  %a = uop.range axis 0 extent 13
  %cm10 = uop.const -10 : index
  %0 = uop.mul %a, %cm10 : index
  %c11 = uop.const 11 : index
  %1 = uop.div %0, %c11 : index
  return %1 : index
}
