// A function is followed through each change of how it is called: it matches, and a wrong sum shows.
// DEFINE: %{bufferize} = one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map}
// DEFINE: %{loops} = convert-linalg-to-loops,expand-strided-metadata,lower-affine,convert-scf-to-cf
// DEFINE: %{passes} =
// DEFINE: %{check} = rewrite-bench %s --counts --trials 16 --require-check --candidate 'convert-elementwise-to-linalg,%{passes}' && \
// DEFINE:   %exits 1 rewrite-bench %s --counts --trials 16 --rules %S/Inputs/subtract.pdll --reproducer-dir %t.dir \
// DEFINE:     --kernel sum --candidate 'uop-rules,convert-elementwise-to-linalg,%{passes}' | FileCheck %s
// CHECK: blame sum {{.*}}: rule 'FloatSum'

// REDEFINE: %{passes} = one-shot-bufferize
// RUN: %{check}
// REDEFINE: %{passes} = one-shot-bufferize{bufferize-function-boundaries},buffer-deallocation-pipeline
// RUN: %{check}
// REDEFINE: %{passes} = %{bufferize},drop-equivalent-buffer-results,buffer-results-to-out-params{modify-public-functions},%{loops},convert-to-llvm,reconcile-unrealized-casts
// RUN: %{check}
// REDEFINE: %{passes} = %{bufferize},%{loops},convert-func-to-llvm{use-bare-ptr-memref-call-conv},convert-to-llvm,reconcile-unrealized-casts
// RUN: %{check}

// A change that cannot be followed is no mismatch.
// RUN: rewrite-bench %s --counts --kernel offset --candidate 'convert-func-to-llvm{index-bitwidth=32}' | FileCheck %s --check-prefix=NARROW
// NARROW: skipped offset {{.*}}: it cannot be run after the pipeline: its type changed from (index) -> index

func.func @sum(%a: tensor<2x3xf32>, %b: tensor<2x3xf32>, %n: i32) -> (tensor<2x3xf32>, i32) {
  %0 = arith.addf %a, %b : tensor<2x3xf32>
  return %0, %n : tensor<2x3xf32>, i32
}

// The result is dropped for the second argument, which the first resembles.
func.func @in_place(%a: tensor<4xi32>, %b: tensor<4xi32>) -> tensor<4xi32> {
  %0 = linalg.mul ins(%a, %b : tensor<4xi32>, tensor<4xi32>) outs(%b : tensor<4xi32>) -> tensor<4xi32>
  return %0 : tensor<4xi32>
}

func.func @offset(%i: index) -> index {
  return %i : index
}
