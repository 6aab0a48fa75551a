// RUN: uop-opt %s | uop-opt | FileCheck %s
// RUN: uop-opt %s --mlir-print-op-generic | uop-opt | FileCheck %s
// RUN: uop-opt %s --emit-bytecode | uop-opt | FileCheck %s

// CHECK-LABEL: @graph(%arg0: tensor<2x3xf32> {uop.name = "x"})
func.func @graph(%x: tensor<2x3xf32> {uop.name = "x"}) -> tensor<4xi64> {
  // CHECK: uop.param "w" uniform(-1.000000e+00, 1.000000e+00) : tensor<2x3xf32>
  %w = uop.param "w" uniform(-1.0, 1.0) : tensor<2x3xf32>
  // CHECK: uop.lt %arg0, %0 : tensor<2x3xf32>
  %0 = uop.lt %x, %w : tensor<2x3xf32>
  // CHECK: uop.where %1, %arg0, %0 : tensor<2x3xf32>
  %1 = uop.where %0, %x, %w : tensor<2x3xf32>
  // CHECK: uop.permute %2 [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
  %2 = uop.permute %1 [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
  // CHECK: uop.pad %3 at [1, 0] : tensor<3x2xf32> -> tensor<4x3xf32>
  %3 = uop.pad %2 at [1, 0] : tensor<3x2xf32> -> tensor<4x3xf32>
  // CHECK: uop.shrink %4 at [0, 1] : tensor<4x3xf32> -> tensor<4x1xf32>
  %4 = uop.shrink %3 at [0, 1] : tensor<4x3xf32> -> tensor<4x1xf32>
  // CHECK: uop.expand %5 : tensor<4x1xf32> -> tensor<4x6xf32>
  %5 = uop.expand %4 : tensor<4x1xf32> -> tensor<4x6xf32>
  // CHECK: uop.flip %6 [0] : tensor<4x6xf32> -> tensor<4x6xf32>
  %6 = uop.flip %5 [0] : tensor<4x6xf32> -> tensor<4x6xf32>
  // CHECK: uop.reshape %7 : tensor<4x6xf32> -> tensor<4x2x3xf32>
  %7 = uop.reshape %6 : tensor<4x6xf32> -> tensor<4x2x3xf32>
  // CHECK: uop.reduce max %8 [1, 2] : tensor<4x2x3xf32> -> tensor<4xf32>
  %8 = uop.reduce max %7 [1, 2] : tensor<4x2x3xf32> -> tensor<4xf32>
  // CHECK: uop.cast %9 : tensor<4xf32> -> tensor<4xi64>
  %9 = uop.cast %8 : tensor<4xf32> -> tensor<4xi64>
  return %9 : tensor<4xi64>
}

// CHECK-LABEL: @view
func.func @view(%out: memref<4xbf16>, %in: memref<2xbf16>) {
  // CHECK: uop.load %arg1 [#uop.view<[4] strides [1] offset -1 mask [1] to [3]>] : memref<2xbf16> -> tensor<4xbf16>
  %0 = uop.load %in [#uop.view<[4] strides [1] offset -1 mask [1] to [3]>] : memref<2xbf16> -> tensor<4xbf16>
  // CHECK: uop.valid [#uop.view<[4] strides [1]>, #uop.view<[2, 2] strides [0, 0] mask [0, 0] to [2, 1]>]
  %1 = uop.valid [#uop.view<[4] strides [1]>, #uop.view<[2, 2] strides [0, 0] mask [0, 0] to [2, 1]>] : tensor<4xi1>
  // CHECK: uop.store %0, %arg0 [#uop.view<[4] strides [-1] offset 3>] : tensor<4xbf16> -> memref<4xbf16>
  uop.store %0, %out [#uop.view<[4] strides [-1] offset 3>] : tensor<4xbf16> -> memref<4xbf16>
  return
}

// CHECK-LABEL: @index
func.func @index(%out: memref<4xf16>, %in: memref<9xf16>, %places: memref<3xi32>) {
  // CHECK: uop.range axis 0 extent 4
  %i = uop.range axis 0 extent 4
  %k = uop.range axis 1 extent 3
  // CHECK: uop.load_at %arg2[%1] : memref<3xi32>
  %place = uop.load_at %places[%k] : memref<3xi32>
  %at = uop.cast %place : i32 -> index
  %gate = uop.lt %at, %i : index
  // CHECK: uop.load_at %arg1[%3] if %4 : memref<9xf16>
  %v = uop.load_at %in[%at] if %gate : memref<9xf16>
  // CHECK: uop.reduce_over sum %5[%1] : f16
  %sum = uop.reduce_over sum %v[%k] : f16
  // CHECK: uop.store_at %6, %arg0[%0] : memref<4xf16>
  uop.store_at %sum, %out[%i] : memref<4xf16>
  return
}
