// A launch runs in the simulator, or through the CUDA driver.
// RUN: rewrite-bench %s --counts --device sim --trials 16 --candidate gpu-kernel-outlining,canonicalize --require-check --json %t.json
// RUN: FileCheck %s --check-prefix=SIMULATED < %t.json
// SIMULATED: "gpu":"GPU code simulated on the host"
// RUN: %exits 1 rewrite-bench %s --counts --trials 16 --candidate uop-rules --rules %S/Inputs/subtract.pdll --reproducer-dir %t.dir \
// RUN:   --kernel shared | FileCheck %s --check-prefix=WRONG
// WRONG: mismatch shared {{.*}}: argument 1 at [0] is
// WRONG: blame shared {{.*}}: rule 'FloatSum'

// A pipeline that maps loops to a GPU is held against the loops.
// RUN: rewrite-bench %s --counts --kernel loops --require-check --json %t.json \
// RUN:   --candidate 'convert-linalg-to-parallel-loops,gpu-map-parallel-loops,convert-parallel-loops-to-gpu'
// RUN: FileCheck %s --check-prefix=MAPPED < %t.json
// MAPPED: "gpu":"

// RUN: %if stand-in %{ %mock_cuda rewrite-bench %s --counts --device cuda --trials 4 --candidate gpu-kernel-outlining --require-check --json %t.json %}
// RUN: %if stand-in %{ FileCheck %s --check-prefix=CUDA < %t.json %}
// CUDA: "gpu":"{{[^G]}}

func.func @shared(%in: memref<2x32xf32>, %out: memref<2xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c32 = arith.constant 32 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1)
      workgroup(%tile: memref<32xf32, #gpu.address_space<workgroup>>) {
    %x = memref.load %in[%bx, %tx] : memref<2x32xf32>
    memref.store %x, %tile[%tx] : memref<32xf32, #gpu.address_space<workgroup>>
    gpu.barrier
    %first = arith.cmpi eq, %tx, %c0 : index
    scf.if %first {
      %sum = scf.for %i = %c1 to %c32 step %c1 iter_args(%s = %x) -> f32 {
        %y = memref.load %tile[%i] : memref<32xf32, #gpu.address_space<workgroup>>
        %t = arith.addf %s, %y : f32
        scf.yield %t : f32
      }
      memref.store %sum, %out[%bx] : memref<2xf32>
    }
    gpu.terminator
  }
  return
}

func.func @copies(%host: memref<?xi32>, %by: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %host, %c0 : memref<?xi32>
  %t0 = gpu.wait async
  %device, %t1 = gpu.alloc async [%t0] (%n) : memref<?xi32>
  %t2 = gpu.memcpy async [%t1] %device, %host : memref<?xi32>, memref<?xi32>
  gpu.wait [%t2]
  gpu.launch blocks(%bx, %by0, %bz) in (%gx = %c1, %gy = %n, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %x = memref.load %device[%by0] : memref<?xi32>
    %y = arith.muli %x, %by : i32
    memref.store %y, %device[%by0] : memref<?xi32>
    gpu.terminator
  }
  gpu.memcpy %host, %device : memref<?xi32>, memref<?xi32>
  gpu.dealloc %device : memref<?xi32>
  return
}

func.func @loops(%a: memref<4x8xf32>, %b: memref<4x8xf32>) {
  linalg.mul ins(%a, %b : memref<4x8xf32>, memref<4x8xf32>) outs(%b : memref<4x8xf32>)
  return
}
