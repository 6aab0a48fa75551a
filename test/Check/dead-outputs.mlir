// RUN: split-file %s %t

// Seeded inputs revive a kernel that the model's own weights leave constant.
// RUN: %bench %t/revived.mlir --json - | FileCheck %s --check-prefix=REVIVED
// REVIVED: "kernels":{{.*}}"inputs":"seeded"{{.*}}"status":"match"

//--- revived.mlir
func.func @main() -> tensor<8xf32> {
  %w = uop.param "w" uniform(-2.0, -1.0) : tensor<8xf32>
  %zero = uop.const dense<0.0> : tensor<8xf32>
  %0 = uop.max %w, %zero : tensor<8xf32>
  return %0 : tensor<8xf32>
}

// RUN: %bench %t/dead.mlir | FileCheck %s --check-prefix=DEAD
// DEAD: inconclusive E_8 (dead.mlir:2): the output is constant or has no finite value

//--- dead.mlir
func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = uop.sub %x, %x : tensor<8xf32>
  return %0 : tensor<8xf32>
}
