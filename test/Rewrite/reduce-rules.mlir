// Each rule alone, where it fires and at a near miss where it must not.
// RUN: split-file %s %t
// RUN: %S/Inputs/check-rule uop-simplify reduce-drop-unit-axes %t %s
// RUN: %S/Inputs/check-rule uop-simplify reduce-merge-axes %t %s
// RUN: %S/Inputs/check-rule uop-simplify reduce-merge-ranges %t %s
// RUN: %S/Inputs/check-rule uop-simplify reduce-const-axes %t %s
// RUN: %S/Inputs/check-rule uop-simplify reduce-const-ranges %t %s

//--- reduce-drop-unit-axes.mlir
func.func @fires(%x: tensor<3x1x5xf32>) -> tensor<3xf32> {
  %0 = uop.reduce sum %x [1, 2] : tensor<3x1x5xf32> -> tensor<3xf32>
  return %0 : tensor<3xf32>
}
// REDUCE-DROP-UNIT-AXES-LABEL: @fires
// REDUCE-DROP-UNIT-AXES-NEXT: uop.view
// REDUCE-DROP-UNIT-AXES-NEXT: uop.reduce sum %0 [1] : tensor<3x5xf32>

//--- reduce-drop-unit-axes.miss.mlir
func.func @near_miss(%x: tensor<3x2x5xf32>) -> tensor<3xf32> {
  %0 = uop.reduce sum %x [1, 2] : tensor<3x2x5xf32> -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

//--- reduce-merge-axes.mlir
func.func @fires(%x: tensor<2x3x5xf32>) -> tensor<3xf32> {
  %0 = uop.reduce sum %x [0] : tensor<2x3x5xf32> -> tensor<3x5xf32>
  %1 = uop.reduce sum %0 [1] : tensor<3x5xf32> -> tensor<3xf32>
  return %1 : tensor<3xf32>
}
// REDUCE-MERGE-AXES-LABEL: @fires
// REDUCE-MERGE-AXES-NEXT: uop.reduce sum %arg0 [2, 0]
// REDUCE-MERGE-AXES-NEXT: return

//--- reduce-merge-axes.miss.mlir
func.func @near_miss(%x: tensor<2x3x5xf32>) -> tensor<3xf32> {
  %0 = uop.reduce sum %x [0] : tensor<2x3x5xf32> -> tensor<3x5xf32>
  %1 = uop.reduce max %0 [1] : tensor<3x5xf32> -> tensor<3xf32>
  return %1 : tensor<3xf32>
}

//--- reduce-merge-ranges.mlir
func.func @fires(%x: f32) -> f32 {
  %i = uop.range axis 0 extent 8
  %j = uop.range axis 1 extent 8
  %0 = uop.reduce_over sum %x[%j] : f32
  %1 = uop.reduce_over sum %0[%i] : f32
  return %1 : f32
}
// REDUCE-MERGE-RANGES-LABEL: @fires
// REDUCE-MERGE-RANGES-NEXT: uop.range
// REDUCE-MERGE-RANGES-NEXT: uop.range
// REDUCE-MERGE-RANGES-NEXT: uop.reduce_over sum %arg0[%0, %1]
// REDUCE-MERGE-RANGES-NEXT: return

//--- reduce-merge-ranges.miss.mlir
func.func @near_miss(%x: f16) -> f16 {
  %i = uop.range axis 0 extent 8
  %j = uop.range axis 1 extent 8
  %0 = uop.reduce_over sum %x[%j] : f16
  %1 = uop.reduce_over sum %0[%i] : f16
  return %1 : f16
}

//--- reduce-const-axes.mlir
func.func @fires() -> tensor<2xf32> {
  %c = uop.const dense<2.0> : tensor<2x7xf32>
  %0 = uop.reduce sum %c [1] : tensor<2x7xf32> -> tensor<2xf32>
  return %0 : tensor<2xf32>
}
// REDUCE-CONST-AXES-LABEL: @fires
// REDUCE-CONST-AXES-NEXT: uop.const dense<1.400000e+01>
// REDUCE-CONST-AXES-NEXT: return

//--- reduce-const-axes.miss.mlir
func.func @near_miss() -> tensor<2xf32> {
  %c = uop.const dense<0.1> : tensor<2x7xf32>
  %0 = uop.reduce sum %c [1] : tensor<2x7xf32> -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

//--- reduce-const-ranges.mlir
func.func @fires() -> i32 {
  %i = uop.range axis 0 extent 8
  %c = uop.const 3 : i32
  %0 = uop.reduce_over sum %c[%i] : i32
  return %0 : i32
}
// REDUCE-CONST-RANGES-LABEL: @fires
// REDUCE-CONST-RANGES-NEXT: uop.const 24
// REDUCE-CONST-RANGES-NEXT: return

//--- reduce-const-ranges.miss.mlir
func.func @near_miss() -> i32 {
  %i = uop.range axis 0 extent 8
  %c = uop.const 3 : i32
  %0 = uop.reduce_over prod %c[%i] : i32
  return %0 : i32
}
