// RUN: rewrite-bench %s --baseline cse --candidate canonicalize,cse --sampling-time 0.01 --top 20 --json %t.json > %t
// RUN: FileCheck %s < %t
// CHECK: the 11 worst of 11 kernels
// CHECK: inconclusive traps ({{.*}}): no trial is valid
// CHECK: 11 of 11 distinct kernels checked on the CPU {{.*}}: 1 inconclusive, 10 match

// RUN: rewrite-bench rules %s | FileCheck %s --check-prefix=LEDGER
// LEDGER-DAG: canonicalize (driver)
// LEDGER-DAG: canonicalize SimplifyTrivialLoops {{[0-9]+}} 1
// LEDGER-DAG: cse (whole pass)

// RUN: rewrite-bench %t.json --kernel loop --counts | FileCheck %s --check-prefix=AGAIN
// AGAIN: kernel loop {{.*}} check=match

// Conversions are watched too, and a new signature is no mismatch.
// RUN: rewrite-bench %s --counts --kernel matmul --kernel stencil \
// RUN:   --candidate 'lower-affine,one-shot-bufferize{bufferize-function-boundaries}' | FileCheck %s --check-prefix=CONVERTED
// CONVERTED: kernel matmul {{.*}} check=match
// CONVERTED: kernel stencil {{.*}} candidate_rewrites={{[1-9][0-9]*}} check=match

// A wrong store to a memref argument is caught and blamed.
// RUN: %exits 1 rewrite-bench %s --counts --kernel stencil --rules %S/Inputs/wrong-arith.pdll --reproducer-dir %t.dir \
// RUN:   | FileCheck %s --check-prefix=WRONG
// WRONG: mismatch stencil ({{.*}}): the candidate is wrong: argument 1 at [1] is
// WRONG: blame stencil ({{.*}}): rule 'AddToSub' in pass 'uop-rules' of the candidate

func.func @matmul(%a: tensor<8x16xf32>, %b: tensor<16x4xf32>) -> tensor<8x4xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<8x4xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<8x4xf32>) -> tensor<8x4xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<8x16xf32>, tensor<16x4xf32>) outs(%init : tensor<8x4xf32>) -> tensor<8x4xf32>
  return %0 : tensor<8x4xf32>
}

func.func @stencil(%in: memref<32xf64>, %out: memref<32xf64>) {
  affine.for %i = 1 to 31 {
    %left = affine.load %in[%i - 1] : memref<32xf64>
    %right = affine.load %in[%i + 1] : memref<32xf64>
    %sum = arith.addf %left, %right : f64
    affine.store %sum, %out[%i] : memref<32xf64>
  }
  return
}

func.func @loop(%x: i32, %n: index) -> (i32, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c0 to %c1 step %c1 iter_args(%sum = %x) -> i32 {
    %next = func.call @twice(%sum) : (i32) -> i32
    scf.yield %next : i32
  }
  return %0, %n : i32, index
}

func.func private @twice(%x: i32) -> i32 {
  %0 = arith.addi %x, %x : i32
  return %0 : i32
}

func.func @convolve(%image: tensor<1x6x6x2xf32>, %weights: tensor<3x3x3x2xf32>, %bias: tensor<3xf32>) -> tensor<1x6x6x3xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.conv2d %image, %weights, %bias, %zero, %zero
      {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>}
      : (tensor<1x6x6x2xf32>, tensor<3x3x3x2xf32>, tensor<3xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x6x6x3xf32>
  %1 = tosa.tanh %0 : (tensor<1x6x6x3xf32>) -> tensor<1x6x6x3xf32>
  return %1 : tensor<1x6x6x3xf32>
}

func.func @padded(%x: tensor<3x3xf16>) -> tensor<5x4xf16> {
  %one = arith.constant 1.0 : f16
  %0 = tensor.pad %x low[1, 0] high[1, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %one : f16
  } : tensor<3x3xf16> to tensor<5x4xf16>
  %1 = math.exp %0 : tensor<5x4xf16>
  return %1 : tensor<5x4xf16>
}

func.func @lanes(%x: vector<8xf32>, %y: vector<2x4xi8>) -> (f32, vector<2x4xi8>) {
  %0 = math.erf %x : vector<8xf32>
  %1 = vector.reduction <add>, %0 : vector<8xf32> into f32
  %2 = arith.muli %y, %y : vector<2x4xi8>
  return %1, %2 : f32, vector<2x4xi8>
}

func.func @allocates(%x: memref<4xi64>) -> memref<4xi64> {
  %0 = memref.alloc() : memref<4xi64>
  linalg.add ins(%x, %x : memref<4xi64>, memref<4xi64>) outs(%0 : memref<4xi64>)
  return %0 : memref<4xi64>
}

func.func @"odd name"(%x: tensor<16xf32>, %y: tensor<16xf32>) -> tensor<16xi1> {
  %0 = arith.cmpf olt, %x, %y : tensor<16xf32>
  return %0 : tensor<16xi1>
}

func.func @dynamic(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = math.exp %x : tensor<?xf32>
  return %0 : tensor<?xf32>
}

func.func @traps(%x: memref<4xf32>) -> f32 {
  %far = arith.constant 4000000 : index
  %0 = memref.load %x[%far] : memref<4xf32>
  return %0 : f32
}
