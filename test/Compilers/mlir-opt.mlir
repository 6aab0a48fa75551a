// With upstream's program, a function of any dialect keeps the symbols that it
// needs, and gives the IR that a worker gives.

// RUN: %bench %s --opt mlir-opt --candidate affine-scalrep,canonicalize --require-check --json %t.opt.json \
// RUN:   | FileCheck %s
// RUN: %bench %s --candidate affine-scalrep,canonicalize --counts --json %t.worker.json
// RUN: %python %S/Inputs/same_kernels.py %t.opt.json %t.worker.json

// CHECK: 3 kernels, 3 distinct
// CHECK-DAG: lookup mlir-opt.mlir:{{.*}} match
// CHECK-DAG: square mlir-opt.mlir:{{.*}} match
// CHECK-DAG: reload mlir-opt.mlir:{{.*}} match

#shifted = affine_map<(i) -> (i + 1)>

memref.global "private" constant @table : memref<2xi32> = dense_resource<values>
llvm.func @abs(i32) -> i32

func.func @lookup(%x: i32) -> i32 {
  %one = arith.constant 1 : index
  %table = memref.get_global @table : memref<2xi32>
  %value = memref.load %table[%one] : memref<2xi32>
  %sum = arith.addi %value, %x : i32
  return %sum : i32
}

llvm.func @square(%x: i32) -> i32 {
  %size = llvm.call @abs(%x) : (i32) -> i32
  %square = llvm.mul %size, %size : i32
  llvm.return %square : i32
}

func.func @reload(%m: memref<8xf32>, %x: f32) attributes {note = "// -----"} {
  affine.for %i = 0 to 7 {
    %next = affine.apply #shifted(%i)
    affine.store %x, %m[%i] : memref<8xf32>
    %y = affine.load %m[%i] : memref<8xf32>
    affine.store %y, %m[%next] : memref<8xf32>
  }
  return
}

{-#
  dialect_resources: {builtin: {values: "0x040000000100000002000000"}}
#-}
