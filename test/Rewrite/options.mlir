// RUN: not uop-opt %s --uop-simplify=disable=mod-in-rang 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: no rule is named 'mod-in-rang'; did you mean 'mod-in-range'?

// RUN: uop-opt %s '--uop-simplify=disable=mod-*' | FileCheck %s --check-prefix=KEPT
// RUN: uop-opt %s --canonicalize | FileCheck %s --check-prefix=KEPT
// RUN: uop-opt %s --uop-simplify | FileCheck %s --implicit-check-not=uop.mod
// KEPT: uop.mod
// CHECK: uop.range
func.func @in_range() -> index {
  %i = uop.range axis 0 extent 4
  %n = uop.const 4 : index
  %0 = uop.mod %i, %n : index
  return %0 : index
}
