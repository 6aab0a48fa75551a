// DEFINE: %{apply} = uop-opt %s --uop-lower-direct --uop-apply-actions

// RUN: %{apply}='actions=upcast:1:2,local-top:1:3,group:2:0' | FileCheck %s
// CHECK: uop.plan = "split 256 global[0]=4*1 global[1]=2*2 reduce[2]=1*8 upcast[1]=2*1 local[1]=3*4 group[2]=8*1"
// CHECK: gpu.func @kernel{{.*}}known_block_size = array<i32: 24, 1, 1>
// CHECK: gpu.barrier

// RUN: %{apply}='target=cpu actions=pad:2:3,unroll:2:3,split-reduce:3' | FileCheck %s --check-prefix=PARTS
// PARTS: func.func @kernel
// PARTS: func.func @sum_parts

// RUN: not %{apply}='actions=upcast:1:5' 2> %t
// BAD: upcast:1:5: the amount does not divide what is left of the axis
// RUN: not %{apply}='actions=unroll:0:2' 2>> %t
// BAD: unroll:0:2: the axis is not reduced
// RUN: not %{apply}='target=cpu actions=local:0:2' 2>> %t
// BAD: a block on the CPU has one thread
// RUN: not %{apply}='actions=stage:64x128x8:8x8' 2>> %t
// BAD: it is not one sum of products
// RUN: not %{apply}='target=cpu actions=vector:0:1,upcast:1:2' 2>> %t
// BAD: the axes of a vector cannot be split
// RUN: not %{apply}='target=cpu actions=pack-a' 2>> %t
// BAD: only a staged kernel can be transposed or packed
// RUN: not %{apply}='actions=vector:2:1' 2>> %t
// BAD: it is only for the CPU
// RUN: FileCheck %s --check-prefix=BAD < %t

func.func @kernel(%out: memref<4x12xf32>, %in: memref<4x12x8xf32>) {
  %0 = uop.load %in [#uop.view<[4, 12, 8] strides [96, 8, 1]>] : memref<4x12x8xf32> -> tensor<4x12x8xf32>
  %1 = uop.reduce sum %0 [2] : tensor<4x12x8xf32> -> tensor<4x12xf32>
  uop.store %1, %out [#uop.view<[4, 12] strides [12, 1]>] : tensor<4x12xf32> -> memref<4x12xf32>
  return
}
