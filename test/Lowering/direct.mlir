// RUN: uop-opt %s --uop-views-direct | FileCheck %s --check-prefix=VIEW
// RUN: uop-opt %s --uop-views-rewrite | FileCheck %s --check-prefix=VIEW
// RUN: uop-opt %s --uop-lower-direct | FileCheck %s --check-prefix=INDEX

#two = #uop.view<[2] strides [1]>
#four = #uop.view<[4] strides [1]>

// The borders are exp(0), so the mask goes to the load and no further.
// VIEW-LABEL: @pad_then_exp
// VIEW-NEXT: uop.load %arg1 [#uop.view<[4] strides [1] offset -1 mask [1] to [3]>]
// VIEW-NEXT: uop.exp
// VIEW-NEXT: uop.store
func.func @pad_then_exp(%out: memref<4xf32>, %in: memref<2xf32>) {
  %0 = uop.load %in [#two] : memref<2xf32> -> tensor<2xf32>
  %1 = uop.pad %0 at [1] : tensor<2xf32> -> tensor<4xf32>
  %2 = uop.exp %1 : tensor<4xf32>
  uop.store %2, %out [#four] : tensor<4xf32> -> memref<4xf32>
  return
}

// The borders are 0.
// VIEW-LABEL: @exp_then_pad
// VIEW: %[[EXP:.*]] = uop.exp
// VIEW: %[[VALID:.*]] = uop.valid [{{.*}} mask [1] to [3]>]
// VIEW: %[[ZERO:.*]] = uop.const dense<0.0
// VIEW: uop.where %[[VALID]], %[[EXP]], %[[ZERO]]
func.func @exp_then_pad(%out: memref<4xf32>, %in: memref<2xf32>) {
  %0 = uop.load %in [#two] : memref<2xf32> -> tensor<2xf32>
  %1 = uop.exp %0 : tensor<2xf32>
  %2 = uop.pad %1 at [1] : tensor<2xf32> -> tensor<4xf32>
  uop.store %2, %out [#four] : tensor<4xf32> -> memref<4xf32>
  return
}

// A shared value is rebuilt once, not once for each path to it.
// VIEW-LABEL: @diamonds
// VIEW-NEXT: uop.load %arg1 [#uop.view<[4] strides [-1] offset 3>]
// VIEW-NEXT: uop.exp
// VIEW-NEXT: uop.add
// VIEW-NEXT: uop.mul
// VIEW-NEXT: uop.store
func.func @diamonds(%out: memref<4xf32>, %in: memref<4xf32>) {
  %0 = uop.load %in [#four] : memref<4xf32> -> tensor<4xf32>
  %1 = uop.exp %0 : tensor<4xf32>
  %2 = uop.add %1, %1 : tensor<4xf32>
  %3 = uop.mul %2, %1 : tensor<4xf32>
  %4 = uop.flip %3 [0] : tensor<4xf32> -> tensor<4xf32>
  uop.store %4, %out [#four] : tensor<4xf32> -> memref<4xf32>
  return
}

// Unit axes, zero strides, * 1 and + 0 are left out, and the index is shared.
// INDEX-LABEL: @omits
// INDEX-NEXT: %[[I:.*]] = uop.range axis 0 extent 4
// INDEX-NEXT: %[[K:.*]] = uop.range axis 1 extent 4
// INDEX-NEXT: %[[V:.*]] = uop.load_at %arg1[%[[I]]]
// INDEX-NEXT: %[[SUM:.*]] = uop.reduce_over sum %[[V]][%[[K]]]
// INDEX-NEXT: uop.store_at %[[SUM]], %arg0[%[[I]]]
func.func @omits(%out: memref<4xf32>, %in: memref<4xf32>) {
  %0 = uop.load %in [#uop.view<[1, 4, 4] strides [7, 1, 0]>] : memref<4xf32> -> tensor<1x4x4xf32>
  %1 = uop.reduce sum %0 [0, 2] : tensor<1x4x4xf32> -> tensor<4xf32>
  uop.store %1, %out [#four] : tensor<4xf32> -> memref<4xf32>
  return
}

// Nothing else is simplified, not even a mod that the ranges would remove.
// INDEX-LABEL: @keeps
// INDEX: uop.div
// INDEX: uop.mod
// INDEX: uop.mod
func.func @keeps(%out: memref<4xf32>, %in: memref<4xf32>) {
  %0 = uop.load %in [#four, #uop.view<[2, 2] strides [1, 2]>] : memref<4xf32> -> tensor<4xf32>
  uop.store %0, %out [#four] : tensor<4xf32> -> memref<4xf32>
  return
}
