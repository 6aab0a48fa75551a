// Each rule alone, where it fires and at a near miss where it must not.
// RUN: split-file %s %t
// RUN: %S/Inputs/check-rule uop-simplify fold-constants %t %s
// RUN: %S/Inputs/check-rule uop-simplify constant-to-right %t %s
// RUN: %S/Inputs/check-rule uop-simplify drop-identity %t %s
// RUN: %S/Inputs/check-rule uop-simplify absorb %t %s
// RUN: %S/Inputs/check-rule uop-simplify idempotent %t %s
// RUN: %S/Inputs/check-rule uop-simplify neg-neg %t %s
// RUN: %S/Inputs/check-rule uop-simplify cast-to-same %t %s
// RUN: %S/Inputs/check-rule uop-simplify cast-round-trip %t %s
// RUN: %S/Inputs/check-rule uop-simplify where-decided %t %s
// RUN: %S/Inputs/check-rule uop-simplify where-to-condition %t %s
// RUN: %S/Inputs/check-rule uop-simplify where-nested %t %s
// RUN: %S/Inputs/check-rule uop-simplify share-ops %t %s
// RUN: %S/Inputs/check-rule uop-simplify share-loads %t %s

//--- fold-constants.mlir
func.func @fires() -> f32 {
  %c = uop.const 2.0 : f32
  %0 = uop.neg %c : f32
  return %0 : f32
}
// FOLD-CONSTANTS-LABEL: @fires
// FOLD-CONSTANTS-NEXT: uop.const -2.0
// FOLD-CONSTANTS-NEXT: return

//--- fold-constants.miss.mlir
func.func @near_miss() -> f32 {
  %c = uop.const 2.0 : f32
  %0 = uop.exp %c : f32
  return %0 : f32
}

//--- constant-to-right.mlir
func.func @fires(%x: f32) -> f32 {
  %c = uop.const 2.0 : f32
  %0 = uop.add %c, %x : f32
  return %0 : f32
}
// CONSTANT-TO-RIGHT-LABEL: @fires
// CONSTANT-TO-RIGHT-NEXT: uop.const
// CONSTANT-TO-RIGHT-NEXT: uop.add %arg0, %0

//--- constant-to-right.miss.mlir
func.func @near_miss(%x: f32) -> f32 {
  %c = uop.const 2.0 : f32
  %0 = uop.sub %c, %x : f32
  return %0 : f32
}

//--- drop-identity.mlir
func.func @fires(%x: f32) -> f32 {
  %c = uop.const -0.0 : f32
  %0 = uop.add %x, %c : f32
  return %0 : f32
}
// DROP-IDENTITY-LABEL: @fires
// DROP-IDENTITY-NEXT: return %arg0

//--- drop-identity.miss.mlir
func.func @near_miss(%x: f32) -> f32 {
  %c = uop.const 0.0 : f32
  %0 = uop.add %x, %c : f32
  return %0 : f32
}

//--- absorb.mlir
func.func @fires(%x: i32) -> i32 {
  %c = uop.const 0x0 : i32
  %0 = uop.mul %x, %c : i32
  return %0 : i32
}
// ABSORB-LABEL: @fires
// ABSORB-NEXT: uop.const 0
// ABSORB-NEXT: return

//--- absorb.miss.mlir
func.func @near_miss(%x: f32) -> f32 {
  %c = uop.const 0x0 : f32
  %0 = uop.mul %x, %c : f32
  return %0 : f32
}

//--- idempotent.mlir
func.func @fires(%x: f32) -> f32 {
  %0 = uop.max %x, %x : f32
  return %0 : f32
}
// IDEMPOTENT-LABEL: @fires
// IDEMPOTENT-NEXT: return %arg0

//--- idempotent.miss.mlir
func.func @near_miss(%x: f32) -> f32 {
  %0 = uop.add %x, %x : f32
  return %0 : f32
}

//--- neg-neg.mlir
func.func @fires(%x: f32) -> f32 {
  %0 = uop.neg %x : f32
  %1 = uop.neg %0 : f32
  return %1 : f32
}
// NEG-NEG-LABEL: @fires
// NEG-NEG-NEXT: return %arg0

//--- neg-neg.miss.mlir
func.func @near_miss(%x: f32) -> f32 {
  %0 = uop.exp %x : f32
  %1 = uop.neg %0 : f32
  return %1 : f32
}

//--- cast-to-same.mlir
func.func @fires(%x: f32) -> f32 {
  %0 = uop.cast %x : f32 -> f32
  return %0 : f32
}
// CAST-TO-SAME-LABEL: @fires
// CAST-TO-SAME-NEXT: return %arg0

//--- cast-to-same.miss.mlir
func.func @near_miss(%x: f16) -> bf16 {
  %0 = uop.cast %x : f16 -> bf16
  return %0 : bf16
}

//--- cast-round-trip.mlir
func.func @fires(%x: f16) -> f16 {
  %0 = uop.cast %x : f16 -> f32
  %1 = uop.cast %0 : f32 -> f16
  return %1 : f16
}
// CAST-ROUND-TRIP-LABEL: @fires
// CAST-ROUND-TRIP-NEXT: return %arg0

//--- cast-round-trip.miss.mlir
func.func @near_miss(%x: f16) -> f16 {
  %0 = uop.cast %x : f16 -> bf16
  %1 = uop.cast %0 : bf16 -> f16
  return %1 : f16
}

//--- where-decided.mlir
func.func @fires(%x: f32, %y: f32, %p: i1, %q: i1) -> f32 {
  %0 = uop.where %p, %x, %x : f32
  return %0 : f32
}
// WHERE-DECIDED-LABEL: @fires
// WHERE-DECIDED-NEXT: return %arg0

//--- where-decided.miss.mlir
func.func @near_miss(%x: f32, %y: f32, %p: i1, %q: i1) -> f32 {
  %0 = uop.where %p, %x, %y : f32
  return %0 : f32
}

//--- where-to-condition.mlir
func.func @fires(%p: i1) -> i1 {
  %t = uop.const true
  %f = uop.const false
  %0 = uop.where %p, %t, %f : i1
  return %0 : i1
}
// WHERE-TO-CONDITION-LABEL: @fires
// WHERE-TO-CONDITION-NEXT: return %arg0

//--- where-to-condition.miss.mlir
func.func @near_miss(%p: i1) -> i1 {
  %t = uop.const true
  %f = uop.const false
  %0 = uop.where %p, %f, %t : i1
  return %0 : i1
}

//--- where-nested.mlir
func.func @fires(%x: f32, %y: f32, %p: i1, %q: i1) -> f32 {
  %0 = uop.where %p, %x, %y : f32
  %1 = uop.where %p, %0, %y : f32
  return %1 : f32
}
// WHERE-NESTED-LABEL: @fires
// WHERE-NESTED-NEXT: uop.where %arg2, %arg0, %arg1
// WHERE-NESTED-NEXT: return

//--- where-nested.miss.mlir
func.func @near_miss(%x: f32, %y: f32, %p: i1, %q: i1) -> f32 {
  %0 = uop.where %p, %x, %y : f32
  %1 = uop.where %q, %0, %y : f32
  return %1 : f32
}

//--- share-ops.mlir
func.func @fires(%x: f32, %y: f32) -> f32 {
  %0 = uop.sub %x, %y : f32
  %1 = uop.sub %x, %y : f32
  %2 = uop.mul %0, %1 : f32
  return %2 : f32
}
// SHARE-OPS-LABEL: @fires
// SHARE-OPS-NEXT: uop.sub
// SHARE-OPS-NEXT: uop.mul %0, %0

//--- share-ops.miss.mlir
func.func @near_miss(%x: f32, %y: f32) -> f32 {
  %0 = uop.sub %x, %y : f32
  %1 = uop.sub %y, %x : f32
  %2 = uop.mul %0, %1 : f32
  return %2 : f32
}

//--- share-loads.mlir
func.func @fires(%b: memref<4xf32>, %i: index, %p: i1) -> f32 {
  %0 = uop.load_at %b[%i] : memref<4xf32>
  %1 = uop.load_at %b[%i] : memref<4xf32>
  %2 = uop.mul %0, %1 : f32
  return %2 : f32
}
// SHARE-LOADS-LABEL: @fires
// SHARE-LOADS-NEXT: uop.load_at
// SHARE-LOADS-NEXT: uop.mul %0, %0

//--- share-loads.miss.mlir
func.func @near_miss(%b: memref<4xf32>, %i: index, %p: i1) -> f32 {
  %0 = uop.load_at %b[%i] : memref<4xf32>
  %1 = uop.load_at %b[%i] if %p : memref<4xf32>
  %2 = uop.mul %0, %1 : f32
  return %2 : f32
}
