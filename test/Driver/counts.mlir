// RUN: rewrite-bench - --counts -split-input-file --device cpu < %s > %t
// RUN: FileCheck %s --match-full-lines < %t
// RUN: rewrite-bench - --counts --split-input-file --device sim < %s | cmp - %t

// Budgets are exact, and the lowest code of any part wins.
// RUN: %bench %s --counts --split-input-file --max-ops 8 --max-rewrites 4
// RUN: %exits 4 %bench %s --counts --split-input-file --max-ops 7 --max-rewrites 2 | FileCheck %s --check-prefix=OVER
// OVER: exceeded --max-ops: r_2_3 (rows): 8 ops, over the budget of 7
// OVER: exceeded --max-rewrites: E_4 (counts.mlir:{{[0-9]+}}): 3 rewrites, over the budget of 2
// RUN: sed 's/max %%x/max %%y/' %s | %exits 2 %bench - --counts --split-input-file --max-rewrites 0 \
// RUN:   | FileCheck %s --check-prefix=BAD

// -----

// CHECK: kernel r_2_3 count=1 baseline_ops=8 candidate_ops=8 baseline_rewrites=0 candidate_rewrites=2 check=match layer=rows
// CHECK-NEXT: total kernels=1 distinct=1 {{.*}} check=match model=match
func.func @main(%x: tensor<2x3xf32>) -> tensor<2xf32> {
  // BAD: <stdin>:[[#@LINE+1]]:{{[0-9]+}}: use of undeclared SSA value
  %0 = uop.reduce max %x [1] : tensor<2x3xf32> -> tensor<2xf32> loc("rows")
  return %0 : tensor<2xf32>
}

// CHECK-NEXT: // -----

// -----

// BAD: exceeded --max-rewrites
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = uop.neg %x : tensor<4xf32>
  // CHECK-NEXT: kernel E_4 count=1 baseline_ops=5 candidate_ops=3 {{.*}} layer=<stdin>:[[#@LINE+1]]
  %1 = uop.neg %0 : tensor<4xf32>
  return %1 : tensor<4xf32>
}
