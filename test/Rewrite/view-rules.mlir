// Each rule alone, where it fires and at a near miss where it must not.
// RUN: split-file %s %t
// RUN: %S/Inputs/check-rule uop-views-rewrite view-of-view %t %s
// RUN: %S/Inputs/check-rule uop-views-rewrite view-through-alu %t %s
// RUN: %S/Inputs/check-rule uop-views-rewrite view-through-reduce %t %s
// RUN: %S/Inputs/check-rule uop-views-rewrite view-into-load %t %s
// RUN: %S/Inputs/check-rule uop-views-rewrite view-into-const %t %s
// RUN: %S/Inputs/check-rule uop-views-rewrite view-into-valid %t %s
// RUN: %S/Inputs/check-rule uop-views-rewrite view-through-gather %t %s
// RUN: %S/Inputs/check-rule uop-views-rewrite view-into-iota %t %s
// RUN: %S/Inputs/check-rule uop-views-rewrite merge-store-views %t %s

//--- view-of-view.mlir
func.func @fires(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = uop.view %x [#uop.view<[4] strides [-1] offset 3>] : tensor<4xf32> -> tensor<4xf32>
  %1 = uop.view %0 [#uop.view<[4] strides [-1] offset 3>] : tensor<4xf32> -> tensor<4xf32>
  return %1 : tensor<4xf32>
}
// VIEW-OF-VIEW-LABEL: @fires
// VIEW-OF-VIEW-NEXT: uop.view %arg0 [#uop.view<[4] strides [1]>]
// VIEW-OF-VIEW-NEXT: return

//--- view-of-view.miss.mlir
func.func @near_miss(%x: tensor<4xf32>) -> tensor<4xf32> {
  %1 = uop.view %x [#uop.view<[4] strides [-1] offset 3>] : tensor<4xf32> -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

//--- view-through-alu.mlir
func.func @fires(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = uop.exp %x : tensor<4xf32>
  %1 = uop.view %0 [#uop.view<[4] strides [-1] offset 3>] : tensor<4xf32> -> tensor<4xf32>
  return %1 : tensor<4xf32>
}
// VIEW-THROUGH-ALU-LABEL: @fires
// VIEW-THROUGH-ALU-NEXT: uop.view %arg0
// VIEW-THROUGH-ALU-NEXT: uop.exp
// VIEW-THROUGH-ALU-NEXT: return

//--- view-through-alu.miss.mlir
func.func @near_miss(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = uop.exp %x : tensor<4xf32>
  %1 = uop.view %0 [#uop.view<[4] strides [-1] offset 3>] : tensor<4xf32> -> tensor<4xf32>
  %2 = uop.add %0, %1 : tensor<4xf32>
  return %2 : tensor<4xf32>
}

//--- view-through-reduce.mlir
func.func @fires(%x: tensor<3x4xf32>) -> tensor<4xf32> {
  %0 = uop.reduce sum %x [0] : tensor<3x4xf32> -> tensor<4xf32>
  %1 = uop.view %0 [#uop.view<[4] strides [-1] offset 3>] : tensor<4xf32> -> tensor<4xf32>
  return %1 : tensor<4xf32>
}
// VIEW-THROUGH-REDUCE-LABEL: @fires
// VIEW-THROUGH-REDUCE-NEXT: uop.view %arg0 [#uop.view<[4, 3] strides [-1, 4] offset 3>]
// VIEW-THROUGH-REDUCE-NEXT: uop.reduce sum %0 [1]
// VIEW-THROUGH-REDUCE-NEXT: return

//--- view-through-reduce.miss.mlir
func.func @near_miss(%x: tensor<0x4xf32>) -> tensor<4xf32> {
  %0 = uop.reduce sum %x [0] : tensor<0x4xf32> -> tensor<4xf32>
  %1 = uop.view %0 [#uop.view<[4] strides [-1] offset 3>] : tensor<4xf32> -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

//--- view-into-load.mlir
func.func @fires(%b: memref<4xf32>) -> tensor<4xf32> {
  %0 = uop.load %b [#uop.view<[4] strides [1]>] : memref<4xf32> -> tensor<4xf32>
  %1 = uop.view %0 [#uop.view<[4] strides [-1] offset 3>] : tensor<4xf32> -> tensor<4xf32>
  return %1 : tensor<4xf32>
}
// VIEW-INTO-LOAD-LABEL: @fires
// VIEW-INTO-LOAD-NEXT: uop.load %arg0 [#uop.view<[4] strides [-1] offset 3>]
// VIEW-INTO-LOAD-NEXT: return

//--- view-into-load.miss.mlir
func.func @near_miss(%x: tensor<4xf32>) -> tensor<4xf32> {
  %1 = uop.view %x [#uop.view<[4] strides [-1] offset 3>] : tensor<4xf32> -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

//--- view-into-const.mlir
func.func @fires() -> tensor<4xf32> {
  %0 = uop.const dense<2.0> : tensor<4xf32>
  %1 = uop.view %0 [#uop.view<[4] strides [-1] offset 3>] : tensor<4xf32> -> tensor<4xf32>
  return %1 : tensor<4xf32>
}
// VIEW-INTO-CONST-LABEL: @fires
// VIEW-INTO-CONST-NEXT: uop.const
// VIEW-INTO-CONST-NEXT: return

//--- view-into-const.miss.mlir
func.func @near_miss() -> tensor<4xf32> {
  %0 = uop.const dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
  %1 = uop.view %0 [#uop.view<[4] strides [-1] offset 3>] : tensor<4xf32> -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

//--- view-into-valid.mlir
func.func @fires() -> tensor<4xi1> {
  %0 = uop.valid [#uop.view<[4] strides [1] mask [0] to [1]>] : tensor<4xi1>
  %1 = uop.view %0 [#uop.view<[4] strides [-1] offset 3>] : tensor<4xi1> -> tensor<4xi1>
  return %1 : tensor<4xi1>
}
// VIEW-INTO-VALID-LABEL: @fires
// VIEW-INTO-VALID-NEXT: uop.valid {{.*}} mask [3] to [4]
// VIEW-INTO-VALID-NEXT: return

//--- view-into-valid.miss.mlir
func.func @near_miss(%x: tensor<4xi1>) -> tensor<4xi1> {
  %1 = uop.view %x [#uop.view<[4] strides [-1] offset 3>] : tensor<4xi1> -> tensor<4xi1>
  return %1 : tensor<4xi1>
}

//--- merge-store-views.mlir
func.func @fires(%x: tensor<4xf32>, %b: memref<4xf32>) {
  %1 = uop.view %x [#uop.view<[4] strides [-1] offset 3>] : tensor<4xf32> -> tensor<4xf32>
  uop.store %1, %b [#uop.view<[4] strides [1]>, #uop.view<[2, 2] strides [2, 1]>] : tensor<4xf32> -> memref<4xf32>
  return
}
// MERGE-STORE-VIEWS-LABEL: @fires
// MERGE-STORE-VIEWS-NEXT: uop.view
// MERGE-STORE-VIEWS-NEXT: uop.store %0, %arg1 [#uop.view<[4] strides [1]>]

//--- merge-store-views.miss.mlir
func.func @near_miss(%x: tensor<4xf32>, %b: memref<4xf32>) {
  %1 = uop.view %x [#uop.view<[4] strides [-1] offset 3>] : tensor<4xf32> -> tensor<4xf32>
  uop.store %1, %b [#uop.view<[4] strides [1]>, #uop.view<[2, 2] strides [1, 2]>] : tensor<4xf32> -> memref<4xf32>
  return
}

//--- view-through-gather.mlir
func.func @fires(%b: memref<9xf32>, %i: tensor<2xi64>) -> tensor<3xf32> {
  %0 = uop.gather %b[%i] : memref<9xf32>, tensor<2xi64> -> tensor<2xf32>
  %1 = uop.pad %0 at [0] : tensor<2xf32> -> tensor<3xf32>
  return %1 : tensor<3xf32>
}
// VIEW-THROUGH-GATHER-LABEL: @fires
// VIEW-THROUGH-GATHER-NEXT: uop.view %arg1
// VIEW-THROUGH-GATHER-NEXT: uop.gather %arg0
// VIEW-THROUGH-GATHER: uop.where

//--- view-through-gather.miss.mlir
func.func @near_miss(%b: tensor<9xf32>, %i: tensor<2xi64>) -> tensor<3xf32> {
  %0 = uop.gather %b[%i] : tensor<9xf32>, tensor<2xi64> -> tensor<2xf32>
  %1 = uop.pad %0 at [0] : tensor<2xf32> -> tensor<3xf32>
  return %1 : tensor<3xf32>
}

//--- view-into-iota.mlir
func.func @fires() -> tensor<4xi64> {
  %0 = uop.iota : tensor<4xi64>
  %1 = uop.flip %0 [0] : tensor<4xi64> -> tensor<4xi64>
  return %1 : tensor<4xi64>
}
// VIEW-INTO-IOTA-LABEL: @fires
// VIEW-INTO-IOTA-NEXT: uop.iota [#uop.view<[4] strides [-1] offset 3>]
// VIEW-INTO-IOTA-NEXT: return

//--- view-into-iota.miss.mlir
func.func @near_miss() -> tensor<4xi64> {
  %0 = uop.iota : tensor<4xi64>
  %1 = uop.neg %0 : tensor<4xi64>
  %2 = uop.flip %1 [0] : tensor<4xi64> -> tensor<4xi64>
  return %2 : tensor<4xi64>
}
