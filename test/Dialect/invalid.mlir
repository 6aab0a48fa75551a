// RUN: uop-opt %s --split-input-file --verify-diagnostics

func.func @f(%x: tensor<?xf32>) {
  // expected-error @+1 {{operand #0 must be}}
  %0 = uop.exp %x : tensor<?xf32>
  return
}

// -----

func.func @f(%x: tensor<4xi4>) {
  // expected-error @+1 {{operand #0 must be}}
  %0 = uop.exp %x : tensor<4xi4>
  return
}

// -----

func.func @f(%x: tensor<4294967296x4294967296xf32>) {
  // expected-error @+1 {{under 2^56 elements}}
  %0 = uop.exp %x : tensor<4294967296x4294967296xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{operand #0 must be}}
  %0 = uop.mod %x, %x : tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{cannot change the shape}}
  %0 = uop.cast %x : tensor<4xf32> -> tensor<2x2xi32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{low <= high}}
  %0 = uop.param "w" uniform(1.0, 0.0) : tensor<4xf32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{needs a number}}
  %0 = uop.const "one" : f32
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{cannot expand axis 0 from 4 to 8}}
  %0 = uop.expand %x : tensor<4xf32> -> tensor<8xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{names axis 0 twice}}
  %0 = uop.permute %x [0, 0] : tensor<2x3xf32> -> tensor<2x2xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{must have the shape [3, 2]}}
  %0 = uop.permute %x [1, 0] : tensor<2x3xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{cannot fit 4 elements at offset 2 into 5 on axis 0}}
  %0 = uop.pad %x at [2] : tensor<4xf32> -> tensor<5xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{cannot fit 2 elements at offset -1}}
  %0 = uop.shrink %x at [-1] : tensor<4xf32> -> tensor<2xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{has no axis 1 at rank 1}}
  %0 = uop.flip %x [1] : tensor<4xf32> -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{must have the shape []}}
  %0 = uop.reduce sum %x [0] : tensor<4xf32> -> tensor<1xf32>
  return
}

// -----

func.func @f(%b: memref<4xf32>) {
  // expected-error @+1 {{has view 0 reach outside the 4 elements}}
  %0 = uop.load %b [#uop.view<[4] strides [2]>] : memref<4xf32> -> tensor<4xf32>
  return
}

// -----

func.func @f(%b: memref<4xf32>) {
  // expected-error @+1 {{first view in the tensor's shape}}
  %0 = uop.load %b [#uop.view<[2] strides [1]>] : memref<4xf32> -> tensor<4xf32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{does not fit an axis of extent 4}}
  %0 = uop.valid [#uop.view<[4] strides [1] mask [0] to [5]>] : tensor<4xi1>
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %b: memref<4xf32>) {
  // expected-error @+1 {{cannot have a mask}}
  uop.store %x, %b [#uop.view<[4] strides [1] mask [1] to [4]>] : tensor<4xf32> -> memref<4xf32>
  return
}

// -----

func.func @f(%b: memref<4xf32>, %i: index) {
  %0 = uop.load_at %b[%i] : memref<4xf32>
  // expected-error @+1 {{writes a buffer that the kernel also reads}}
  uop.store_at %0, %b[%i] : memref<4xf32>
  return
}

// -----

func.func @f(%x: f32, %i: index) {
  // expected-error @+1 {{distinct uop.range values}}
  %0 = uop.reduce_over sum %x[%i] : f32
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{positive}}
  %0 = uop.range axis 0 extent 0
  return
}
