// Each rule alone, where it fires and at a near miss where it must not.
// RUN: split-file %s %t
// RUN: %S/Inputs/check-rule uop-simplify compare-from-ranges %t %s
// RUN: %S/Inputs/check-rule uop-simplify drop-implied-condition %t %s
// RUN: %S/Inputs/check-rule uop-simplify gate-decided %t %s
// RUN: %S/Inputs/check-rule uop-simplify index-under-gate %t %s
// RUN: %S/Inputs/check-rule uop-simplify where-of-gated-load %t %s

//--- compare-from-ranges.mlir
func.func @fires() -> i1 {
  %i = uop.range axis 0 extent 8
  %n = uop.const 8 : index
  %0 = uop.lt %i, %n : index
  return %0 : i1
}
// COMPARE-FROM-RANGES-LABEL: @fires
// COMPARE-FROM-RANGES-NEXT: uop.const true
// COMPARE-FROM-RANGES-NEXT: return

//--- compare-from-ranges.miss.mlir
func.func @near_miss() -> i1 {
  %i = uop.range axis 0 extent 8
  %n = uop.const 7 : index
  %0 = uop.lt %i, %n : index
  return %0 : i1
}

//--- drop-implied-condition.mlir
func.func @fires() -> i1 {
  %i = uop.range axis 0 extent 8
  %a = uop.const 3 : index
  %b = uop.const 5 : index
  %0 = uop.lt %i, %a : index
  %1 = uop.lt %i, %b : index
  %2 = uop.and %0, %1 : i1
  return %2 : i1
}
// DROP-IMPLIED-CONDITION-LABEL: @fires
// DROP-IMPLIED-CONDITION-NEXT: uop.const 3
// DROP-IMPLIED-CONDITION-NEXT: uop.range
// DROP-IMPLIED-CONDITION-NEXT: uop.lt
// DROP-IMPLIED-CONDITION-NEXT: return

//--- drop-implied-condition.miss.mlir
func.func @near_miss() -> i1 {
  %i = uop.range axis 0 extent 8
  %a = uop.const 3 : index
  %b = uop.const 5 : index
  %0 = uop.lt %a, %i : index
  %1 = uop.lt %i, %b : index
  %2 = uop.and %0, %1 : i1
  return %2 : i1
}

//--- gate-decided.mlir
func.func @fires(%b: memref<4xf32>, %i: index, %p: i1) -> f32 {
  %t = uop.const true
  %0 = uop.load_at %b[%i] if %t : memref<4xf32>
  return %0 : f32
}
// GATE-DECIDED-LABEL: @fires
// GATE-DECIDED-NEXT: uop.load_at %arg0[%arg1] : memref
// GATE-DECIDED-NEXT: return

//--- gate-decided.miss.mlir
func.func @near_miss(%b: memref<4xf32>, %i: index, %p: i1) -> f32 {
  %t = uop.const true
  %0 = uop.load_at %b[%i] if %p : memref<4xf32>
  return %0 : f32
}

//--- index-under-gate.mlir
func.func @fires(%b: memref<4xf32>) -> f32 {
  %i = uop.range axis 0 extent 8
  %n = uop.const 4 : index
  %limit = uop.const 3 : index
  %0 = uop.lt %i, %limit : index
  %1 = uop.mod %i, %n : index
  %2 = uop.load_at %b[%1] if %0 : memref<4xf32>
  return %2 : f32
}
// INDEX-UNDER-GATE-LABEL: @fires
// INDEX-UNDER-GATE-NEXT: uop.const 3
// INDEX-UNDER-GATE-NEXT: uop.range
// INDEX-UNDER-GATE-NEXT: uop.lt
// INDEX-UNDER-GATE-NEXT: uop.load_at %arg0[%1] if %2

//--- index-under-gate.miss.mlir
func.func @near_miss(%b: memref<4xf32>) -> f32 {
  %i = uop.range axis 0 extent 8
  %n = uop.const 4 : index
  %limit = uop.const 5 : index
  %0 = uop.lt %i, %limit : index
  %1 = uop.mod %i, %n : index
  %2 = uop.load_at %b[%1] if %0 : memref<4xf32>
  return %2 : f32
}

//--- where-of-gated-load.mlir
func.func @fires(%b: memref<4xf32>, %i: index, %p: i1) -> f32 {
  %c = uop.const 0.0 : f32
  %0 = uop.load_at %b[%i] if %p : memref<4xf32>
  %1 = uop.where %p, %0, %c : f32
  return %1 : f32
}
// WHERE-OF-GATED-LOAD-LABEL: @fires
// WHERE-OF-GATED-LOAD-NEXT: uop.load_at
// WHERE-OF-GATED-LOAD-NEXT: return

//--- where-of-gated-load.miss.mlir
func.func @near_miss(%b: memref<4xf32>, %i: index, %p: i1) -> f32 {
  %c = uop.const -0.0 : f32
  %0 = uop.load_at %b[%i] if %p : memref<4xf32>
  %1 = uop.where %p, %0, %c : f32
  return %1 : f32
}
