// Ranges are numbered alike with and without views, so one plan suits both.
// RUN: uop-opt %s --uop-index | FileCheck %s
// RUN: uop-opt %s --uop-lower-direct | FileCheck %s
// RUN: uop-opt %s --uop-graph-rewrite | FileCheck %s
// CHECK: uop.range axis 1 extent 4
// CHECK: uop.range axis 2 extent 5
func.func @kernel(%arg0: memref<2xi64>, %arg1: memref<5x2x4xi64>) {
  %0 = uop.load %arg1 [#uop.view<[5, 2, 4] strides [8, 4, 1]>] : memref<5x2x4xi64> -> tensor<5x2x4xi64>
  %1 = uop.reduce min %0 [2, 0] : tensor<5x2x4xi64> -> tensor<2xi64>
  uop.store %1, %arg0 [#uop.view<[2] strides [1]>] : tensor<2xi64> -> memref<2xi64>
  return
}
