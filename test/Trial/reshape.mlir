// A reshape to another number of elements is undefined, so it may be folded
// to its source.

// RUN: %bench %s --counts --candidate canonicalize | FileCheck %s
// CHECK: kernel same_rank {{.*}} candidate_ops=0 {{.*}} check=match

func.func @same_rank(%x: tensor<?xf32>, %shape: tensor<1xi32>) -> tensor<?xf32> {
  %0 = tensor.reshape %x(%shape) : (tensor<?xf32>, tensor<1xi32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
