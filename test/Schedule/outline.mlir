// RUN: rewrite-bench %s --outline --emit groups | FileCheck %s
// RUN: rewrite-bench %s --outline --counts --require-check | FileCheck %s --check-prefix=COUNTS
// RUN: rewrite-bench %s --outline --counts --no-verify --kernel relu2 | grep ^kernel | count 1

// COUNTS: kernel matmul_2x8_8x8 count=2 {{.*}} check=match layer=dense1
// COUNTS: kernel reduction_2x8_2 count=1 {{.*}} check=match layer=sum

// A wrong pass is caught in the kernels that it changes, and their test fails.
// RUN: rm -rf %t && %exits 1 rewrite-bench %s --outline --counts %faults --reproducer-dir %t \
// RUN:   --candidate 'test-swap-operands{op=arith.divf}' | FileCheck %s --check-prefix=WRONG
// RUN: %exits 1 rewrite-bench %t/reduction_2x8_2-*.mlir --counts --no-blame %faults \
// RUN:   --candidate 'test-swap-operands{op=arith.divf}'
// WRONG: kernel matmul_2x8_8x8 {{.*}} check=match
// WRONG: kernel reduction_2x8_2 {{.*}} check=mismatch
// WRONG: blame reduction_2x8_2 {{.*}}test-swap-operands

// The graph is shown without its weights, and still has the same kernels.
// RUN: rewrite-bench %s --outline --emit graph | tee %t.graph | grep __elided__
// RUN: rewrite-bench %t.graph --outline --counts --require-check | FileCheck %s --check-prefix=COUNTS

// A uop model is cut in any case.
// RUN: rewrite-bench tiny --emit groups > %t.uop
// RUN: rewrite-bench tiny --emit groups --outline | diff %t.uop -

// The two layers are one kernel. A ReLU goes with the product before it, and so
// do the fill and the transpose. The weights are an argument, with the range of
// both layers' weights.
// CHECK:      // matmul_2x8_8x8 count=2 layer=dense1
// CHECK:      func.func @matmul_2x8_8x8(%arg0: tensor<2x8xf32>{{[^{]*}}, %arg1: tensor<8x8xi8> {uop.range = array<f64: 1.000000e+00, 1.000000e+01>}
// CHECK-NOT:    dense_resource
// CHECK:        arith.sitofp
// CHECK:        linalg.transpose
// CHECK:        linalg.fill
// CHECK:        linalg.matmul
// CHECK:        arith.constant dense<0.000000e+00> : tensor<2x8xf32>
// CHECK:        arith.maximumf
// CHECK-NEXT:   return

// The square joins the sum, since its own input is needed elsewhere. The small
// constant stays.
// CHECK:      // reduction_2x8_2 count=1 layer=sum
// CHECK:      func.func @reduction_2x8_2(%arg0: tensor<2x8xf32> loc({{[^%]*}})) -> tensor<2xf32>
// CHECK-NEXT:   arith.mulf
// CHECK:        linalg.generic
// CHECK:        arith.constant dense<[2.000000e+00, 3.000000e+00]>
// CHECK-NEXT:   arith.divf
// CHECK-NOT:  count=

func.func @model(%x: tensor<2x8xf32>) -> (tensor<2x8xf32>, tensor<2xf32>) {
  %zero = arith.constant 0.0 : f32
  %zeros = arith.constant dense<0.0> : tensor<2x8xf32>
  %small = arith.constant dense<[2.0, 3.0]> : tensor<2xf32>
  %w1 = arith.constant dense_resource<w1> : tensor<8x8xi8>
  %w2 = arith.constant dense<"0x02030405060708090203040506070809020304050607080902030405060708090203040506070809020304050607080902030405060708090203040506070809"> : tensor<8x8xi8>
  %square = tensor.empty() : tensor<8x8xf32>
  %empty = tensor.empty() : tensor<2x8xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<2x8xf32>) -> tensor<2x8xf32>

  %f1 = arith.sitofp %w1 : tensor<8x8xi8> to tensor<8x8xf32>
  %t1 = linalg.transpose ins(%f1 : tensor<8x8xf32>) outs(%square : tensor<8x8xf32>) permutation = [1, 0]
  %0 = linalg.matmul ins(%x, %t1 : tensor<2x8xf32>, tensor<8x8xf32>) outs(%init : tensor<2x8xf32>) -> tensor<2x8xf32> loc("dense1")
  %1 = arith.maximumf %0, %zeros : tensor<2x8xf32> loc("relu1")

  %f2 = arith.sitofp %w2 : tensor<8x8xi8> to tensor<8x8xf32>
  %t2 = linalg.transpose ins(%f2 : tensor<8x8xf32>) outs(%square : tensor<8x8xf32>) permutation = [1, 0]
  %2 = linalg.matmul ins(%1, %t2 : tensor<2x8xf32>, tensor<8x8xf32>) outs(%init : tensor<2x8xf32>) -> tensor<2x8xf32> loc("dense2")
  %3 = arith.maximumf %2, %zeros : tensor<2x8xf32> loc("relu2")

  %4 = arith.mulf %3, %3 : tensor<2x8xf32>
  %sums = tensor.splat %zero : tensor<2xf32>
  %5 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
                       iterator_types = ["parallel", "reduction"]}
      ins(%4 : tensor<2x8xf32>) outs(%sums : tensor<2xf32>) {
  ^bb0(%term: f32, %sum: f32):
    %next = arith.addf %sum, %term : f32
    linalg.yield %next : f32
  } -> tensor<2xf32> loc("sum")
  %6 = arith.divf %5, %small : tensor<2xf32>
  return %3, %6 : tensor<2x8xf32>, tensor<2xf32>
}

{-#
  dialect_resources: {
    builtin: {
      w1: "0x0100000001020304050607080102030405060708010203040506070801020304050607080102030405060708010203040506070801020304050607080102030405060708"
    }
  }
#-}
