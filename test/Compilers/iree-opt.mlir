// IREE's program is static, has a later MLIR, and is started by a Python script.

// REQUIRES: iree-opt
// DEFINE: %{iree} = %bench %s --opt %build/test-venv/bin/iree-opt --outline --counts \
// DEFINE:   --lower-with iree-stablehlo-input-transformation-pipeline

// RUN: %{iree} --candidate 'func.func(iree-stablehlo-canonicalize)' --require-check | FileCheck %s
// CHECK: kernel dot_general_4x8_8x8 count=2 baseline_ops=4 candidate_ops=3 {{.*}} check=match
// CHECK: total kernels=2 distinct=1

// Rounding the operands of a product changes its result.

// RUN: %exits 1 %{iree} --no-blame --candidate \
// RUN:   'iree-stablehlo-input-transformation-pipeline,func.func(iree-global-opt-demote-contraction-inputs{operation=all type=bf16})' \
// RUN:   | FileCheck %s --check-prefix WRONG
// WRONG: check=mismatch

// A function that has become IREE's own is not called lost.

// RUN: %{iree} --candidate iree-stablehlo-input-transformation-pipeline,iree-import-public --json - \
// RUN:   | FileCheck %s --check-prefix IMPORTED
// IMPORTED: the function is in a dialect that this build lacks

// Its passes are timed, and have the names that a pipeline gives them.

// RUN: rewrite-bench rules %s --opt %build/test-venv/bin/iree-opt --candidate cse --json - \
// RUN:   | FileCheck %s --check-prefix LEDGER
// LEDGER: "pass":"cse","reasons":{},"rewrite_ns":{{[0-9]}}

func.func @main(%x: tensor<4x8xf32>, %w: tensor<8x8xf32>) -> tensor<4x8xf32> {
  %one = stablehlo.constant dense<1.0> : tensor<4x8xf32>
  %0 = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<4x8xf32>, tensor<8x8xf32>) -> tensor<4x8xf32>
  %1 = stablehlo.reshape %0 : (tensor<4x8xf32>) -> tensor<4x8xf32>
  %2 = stablehlo.add %one, %1 : tensor<4x8xf32>
  %3 = stablehlo.dot_general %2, %w, contracting_dims = [1] x [0] : (tensor<4x8xf32>, tensor<8x8xf32>) -> tensor<4x8xf32>
  %4 = stablehlo.reshape %3 : (tensor<4x8xf32>) -> tensor<4x8xf32>
  %5 = stablehlo.add %one, %4 : tensor<4x8xf32>
  return %5 : tensor<4x8xf32>
}
