// RUN: uop-opt %s --int-range-optimizations | FileCheck %s

// Upstream's analysis sees that (2i + 1) mod 16 is below 8, and not below 7.
// CHECK-LABEL: @compares
// CHECK-DAG: %[[TRUE:.*]] = arith.constant true
// CHECK-DAG: %[[OPEN:.*]] = arith.cmpi
// CHECK: return %[[TRUE]], %[[OPEN]]
func.func @compares() -> (i1, i1) {
  %i = uop.range axis 0 extent 4
  %c1 = uop.const 1 : index
  %c2 = uop.const 2 : index
  %c7 = uop.const 7 : index
  %c8 = uop.const 8 : index
  %c16 = uop.const 16 : index
  %0 = uop.mul %i, %c2 : index
  %1 = uop.add %0, %c1 : index
  %2 = uop.mod %1, %c16 : index
  %below8 = arith.cmpi slt, %2, %c8 : index
  %below7 = arith.cmpi slt, %2, %c7 : index
  return %below8, %below7 : i1, i1
}

// It works the other way too.
// CHECK-LABEL: @divides
// CHECK: %[[ZERO:.*]] = uop.const 0 : index
// CHECK: return %[[ZERO]]
func.func @divides(%x: index) -> index {
  %c8 = arith.constant 8 : index
  %0 = arith.remui %x, %c8 : index
  %1 = uop.div %0, %c8 : index
  return %1 : index
}

// Kernels stay right.
// RUN: rewrite-bench fuzz --count 100 --candidate uop-lower-direct,int-range-optimizations | grep passed
