// The rules remove this product, so neither arm is staged, and the report says so.
// RUN: %bench %s | FileCheck %s
// CHECK: fallback r_4_6_5 ({{.*}}): an arm cannot be staged: it is not one sum of products
// CHECK: 1 match
func.func @main(%x: tensor<4x1x5xf32>) -> tensor<4x6xf32> {
  %0 = uop.expand %x : tensor<4x1x5xf32> -> tensor<4x6x5xf32>
  %one = uop.const dense<1.0> : tensor<4x6x5xf32>
  %1 = uop.mul %0, %one : tensor<4x6x5xf32>
  %2 = uop.reduce sum %1 [2] : tensor<4x6x5xf32> -> tensor<4x6xf32>
  return %2 : tensor<4x6xf32>
}
