// Each rule alone, where it fires and at a near miss where it must not.
// RUN: split-file %s %t
// RUN: %S/Inputs/check-rule uop-simplify fast-add-zero %t %s
// RUN: %S/Inputs/check-rule uop-simplify fast-mul-zero %t %s
// RUN: %S/Inputs/check-rule uop-simplify fast-reciprocal %t %s

// They do not run unless they are asked for.
// RUN: uop-opt %t/fast-add-zero.mlir --uop-simplify | grep -q uop.add

//--- fast-add-zero.mlir
func.func @fires(%x: f32) -> f32 {
  %c = uop.const 0.0 : f32
  %0 = uop.add %x, %c : f32
  return %0 : f32
}
// FAST-ADD-ZERO-LABEL: @fires
// FAST-ADD-ZERO-NEXT: return %arg0

//--- fast-add-zero.miss.mlir
func.func @near_miss(%x: f32) -> f32 {
  %c = uop.const 1.0 : f32
  %0 = uop.add %x, %c : f32
  return %0 : f32
}

//--- fast-mul-zero.mlir
func.func @fires(%x: f32) -> f32 {
  %c = uop.const 0.0 : f32
  %0 = uop.mul %x, %c : f32
  return %0 : f32
}
// FAST-MUL-ZERO-LABEL: @fires
// FAST-MUL-ZERO-NEXT: uop.const 0.0
// FAST-MUL-ZERO-NEXT: return %0

//--- fast-mul-zero.miss.mlir
func.func @near_miss(%x: f32) -> f32 {
  %c = uop.const 2.0 : f32
  %0 = uop.mul %x, %c : f32
  return %0 : f32
}

//--- fast-reciprocal.mlir
func.func @fires(%x: f32) -> f32 {
  %c = uop.const 3.0 : f32
  %0 = uop.div %x, %c : f32
  return %0 : f32
}
// FAST-RECIPROCAL-LABEL: @fires
// FAST-RECIPROCAL-NEXT: uop.const
// FAST-RECIPROCAL-NEXT: uop.const
// FAST-RECIPROCAL-NEXT: uop.div
// FAST-RECIPROCAL-NEXT: uop.mul %arg0

//--- fast-reciprocal.miss.mlir
func.func @near_miss(%x: i32) -> i32 {
  %c = uop.const 3 : i32
  %0 = uop.div %x, %c : i32
  return %0 : i32
}
