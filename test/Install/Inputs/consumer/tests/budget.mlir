// RUN: %rewrite-bench %s --counts --max-ops 3 --require-check | FileCheck %s
// RUN: uop-opt %s | rewrite-bench - --counts | FileCheck %s
// CHECK: kernel E_4 {{.*}} candidate_ops=3 {{.*}} check=match
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = uop.neg %x : tensor<4xf32>
  %1 = uop.neg %0 : tensor<4xf32>
  return %1 : tensor<4xf32>
}
