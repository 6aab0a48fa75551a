// Each kind of function runs, and what it computes is seen: a wrong sum in it is a mismatch.
// RUN: rewrite-bench %s --counts --trials 64 --candidate canonicalize,cse,linalg-generalize-named-ops,lower-affine \
// RUN:   --require-check --json %t.json | FileCheck %s --implicit-check-not=skipped{{.}}
// CHECK: total kernels=24 {{.*}} check=match model=skipped
// RUN: %exits 1 rewrite-bench %s --counts --trials 64 --candidate linalg-generalize-named-ops,uop-rules --rules %S/Inputs/subtract.pdll \
// RUN:   --no-blame | FileCheck %s --check-prefix=WRONG --implicit-check-not='check={{match|skipped|inconclusive}}'
// WRONG-DAG: mismatch global {{.*}}: @total at [0] is
// WRONG-DAG: mismatch prints {{.*}}: printed value 0 is
// WRONG-DAG: mismatch prints_memref {{.*}}: printed value 0 at [0] is
// WRONG-DAG: mismatch calls {{.*}}: argument 0 of call 1 to @sink is
// WRONG-DAG: mismatch unranked {{.*}}: argument 0 at [

func.func @dynamic(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  %1 = arith.addf %0, %c : tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}

func.func @strided(%a: memref<?x4xi16, strided<[?, 2], offset: ?>>, %i: index, %j: index) {
  %x = memref.load %a[%i, %j] : memref<?x4xi16, strided<[?, 2], offset: ?>>
  %y = arith.addi %x, %x : i16
  memref.store %y, %a[%i, %j] : memref<?x4xi16, strided<[?, 2], offset: ?>>
  return
}

func.func @unranked(%a: memref<*xf64>) {
  %b = memref.cast %a : memref<*xf64> to memref<3xf64>
  %x = affine.load %b[1] : memref<3xf64>
  %y = arith.addf %x, %x : f64
  affine.store %y, %b[2] : memref<3xf64>
  return
}

func.func @widths(%a: tensor<5xi3>, %b: vector<3xi37>, %c: i200) -> (tensor<5xi3>, vector<3xi37>, i200) {
  %0 = arith.addi %a, %a : tensor<5xi3>
  %1 = arith.addi %b, %b : vector<3xi37>
  %2 = arith.addi %c, %c : i200
  return %0, %1, %2 : tensor<5xi3>, vector<3xi37>, i200
}

func.func @complex(%a: memref<2xcomplex<f32>>, %b: complex<f32>, %i: index) -> complex<f32> {
  %x = memref.load %a[%i] : memref<2xcomplex<f32>>
  %p = complex.mul %x, %b : complex<f32>
  %s = complex.add %p, %b : complex<f32>
  return %s : complex<f32>
}

func.func @softmax(%a: tensor<2x?xbf16>) -> tensor<2x?xbf16> {
  %0 = linalg.softmax dimension(1) ins(%a : tensor<2x?xbf16>) outs(%a : tensor<2x?xbf16>) -> tensor<2x?xbf16>
  %1 = arith.addf %a, %0 : tensor<2x?xbf16>
  return %1 : tensor<2x?xbf16>
}

func.func @packed(%a: tensor<5x4xi32>, %pad: i32) -> tensor<5x4xi32> {
  %e = tensor.empty() : tensor<2x2x3x2xi32>
  %0 = linalg.pack %a padding_value(%pad : i32) inner_dims_pos = [0, 1] inner_tiles = [3, 2] into %e : tensor<5x4xi32> -> tensor<2x2x3x2xi32>
  %1 = arith.addi %0, %0 : tensor<2x2x3x2xi32>
  %2 = linalg.unpack %1 inner_dims_pos = [0, 1] inner_tiles = [3, 2] into %a : tensor<2x2x3x2xi32> -> tensor<5x4xi32>
  return %2 : tensor<5x4xi32>
}

func.func @packed_dynamically(%a: tensor<?x?xi32>, %b: tensor<?x?x?x2xi32>, %tile: index, %pad: i32) -> tensor<?x?xi32> {
  %0 = linalg.pack %a padding_value(%pad : i32) outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [%tile, 2]
      into %b : tensor<?x?xi32> -> tensor<?x?x?x2xi32>
  %1 = arith.addi %0, %0 : tensor<?x?x?x2xi32>
  %2 = linalg.unpack %1 outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [%tile, 2]
      into %a : tensor<?x?x?x2xi32> -> tensor<?x?xi32>
  return %2 : tensor<?x?xi32>
}

func.func @convolution(%image: tensor<1x?x?x2xf32>, %filter: tensor<3x3x2x1xf32>, %out: tensor<1x?x?x1xf32>) -> tensor<1x?x?x1xf32> {
  %0 = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>} ins(%image, %filter : tensor<1x?x?x2xf32>, tensor<3x3x2x1xf32>)
      outs(%out : tensor<1x?x?x1xf32>) -> tensor<1x?x?x1xf32>
  %1 = arith.addf %0, %out : tensor<1x?x?x1xf32>
  return %1 : tensor<1x?x?x1xf32>
}

func.func @deallocates(%x: f32, %owned: i1) -> f32 {
  %m = memref.alloc() : memref<f32>
  memref.store %x, %m[] : memref<f32>
  %y = memref.load %m[] : memref<f32>
  bufferization.dealloc (%m : memref<f32>) if (%owned)
  %z = arith.addf %x, %y : f32
  return %z : f32
}

memref.global "private" @total : memref<1xi32> = uninitialized
func.func @global(%x: i32) {
  %g = memref.get_global @total : memref<1xi32>
  %old = affine.load %g[0] : memref<1xi32>
  %new = arith.addi %old, %x : i32
  affine.store %new, %g[0] : memref<1xi32>
  return
}

func.func private @rtclock() -> f64
func.func @prints(%x: i32) {
  %y = arith.addi %x, %x : i32
  vector.print %y : i32
  %now = call @rtclock() : () -> f64
  vector.print %now : f64
  vector.print str "done\n"
  return
}

func.func private @printMemrefF32(tensor<*xf32>) attributes {llvm.emit_c_interface}
func.func @prints_memref(%x: tensor<2xf32>) {
  %y = arith.addf %x, %x : tensor<2xf32>
  %u = tensor.cast %y : tensor<2xf32> to tensor<*xf32>
  call @printMemrefF32(%u) : (tensor<*xf32>) -> ()
  return
}

func.func private @rand() -> i32
func.func private @sink(i32)
func.func @calls() {
  %x = call @rand() : () -> i32
  %y = arith.addi %x, %x : i32
  call @sink(%y) : (i32) -> ()
  return
}

func.func private @fill(memref<2xf32>)
func.func private @cosf(f32) -> f32
func.func @callee_writes() -> f32 {
  %m = memref.alloca() : memref<2xf32>
  call @fill(%m) : (memref<2xf32>) -> ()
  %x = affine.load %m[1] : memref<2xf32>
  %c = call @cosf(%x) : (f32) -> f32
  %y = arith.addf %x, %c : f32
  return %y : f32
}

func.func @masked(%a: memref<?xf32>, %n: index) -> f32 {
  %c0 = arith.constant 0 : index
  %pad = ub.poison : f32
  %m = vector.create_mask %n : vector<8xi1>
  %v = vector.mask %m { vector.transfer_read %a[%c0], %pad {in_bounds = [true]} : memref<?xf32>, vector<8xf32> } : vector<8xi1> -> vector<8xf32>
  %w = arith.addf %v, %v : vector<8xf32>
  %r = vector.mask %m { vector.reduction <add>, %w : vector<8xf32> into f32 } : vector<8xi1> -> f32
  return %r : f32
}

func.func @contraction(%a: vector<2x3xf16>, %b: vector<3x2xf16>, %c: vector<2x2xf16>) -> vector<2xf16> {
  %0 = vector.contract {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]} %a, %b, %c : vector<2x3xf16>, vector<3x2xf16> into vector<2x2xf16>
  %z = arith.constant dense<0.0> : vector<2xf16>
  %1:2 = vector.scan <add>, %0, %z {inclusive = true, reduction_dim = 1} : vector<2x2xf16>, vector<2xf16>
  %2 = arith.addf %1#0, %c : vector<2x2xf16>
  %3 = vector.multi_reduction <maximumf>, %2, %z [0] : vector<2x2xf16> to vector<2xf16>
  return %3 : vector<2xf16>
}

func.func @vector_cells(%a: memref<2xvector<4xi8>, 3>, %i: index) -> vector<4xi8> {
  %x = memref.load %a[%i] : memref<2xvector<4xi8>, 3>
  %y = arith.addi %x, %x : vector<4xi8>
  return %y : vector<4xi8>
}

func.func @parallel(%a: tensor<8xi32>, %count: memref<i32>) -> tensor<8xi32> {
  %r = scf.forall (%i) = (0) to (8) step (2) shared_outs(%out = %a) -> tensor<8xi32> {
    %s = tensor.extract_slice %a[%i] [2] [1] : tensor<8xi32> to tensor<2xi32>
    %t = arith.addi %s, %s : tensor<2xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %t into %out[%i] [2] [1] : tensor<2xi32> into tensor<8xi32>
    }
  }
  %one = arith.constant 1 : i32
  %old = memref.atomic_rmw addi %one, %count[] : (i32, memref<i32>) -> i32
  return %r : tensor<8xi32>
}

func.func @recursive(%n: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %done = arith.cmpi eq, %n, %c0 : i32
  cf.cond_br %done, ^end(%c0 : i32), ^more
^more:
  %m = arith.subi %n, %c1 : i32
  %rest = call @recursive(%m) : (i32) -> i32
  %sum = arith.addi %rest, %n : i32
  cf.br ^end(%sum : i32)
^end(%r: i32):
  return %r : i32
}

// No estimate sees how long this loop is.
func.func @long_loop(%x: i64) -> i64 {
  %c1 = arith.constant 1 : i64
  %start = arith.constant 300000 : i64
  %r:2 = scf.while (%i = %start, %s = %x) : (i64, i64) -> (i64, i64) {
    %go = arith.cmpi sgt, %i, %c1 : i64
    scf.condition(%go) %i, %s : i64, i64
  } do {
  ^bb0(%i: i64, %s: i64):
    %j = arith.subi %i, %c1 : i64
    %t = arith.addi %s, %i : i64
    scf.yield %j, %t : i64, i64
  }
  return %r#1 : i64
}

func.func @functions(%x: vector<2xf32>, %n: vector<2xi32>) -> vector<2xf32> {
  %0 = math.erf %x : vector<2xf32>
  %1 = math.fpowi %0, %n : vector<2xf32>, vector<2xi32>
  %2 = math.atan2 %1, %x : vector<2xf32>
  %3 = arith.addf %2, %x : vector<2xf32>
  return %3 : vector<2xf32>
}

func.func @gathers(%a: tensor<4x3xf32>, %at: tensor<2x1xindex>) -> tensor<2x3xf32> {
  %0 = tensor.gather %a[%at] gather_dims([0]) : (tensor<4x3xf32>, tensor<2x1xindex>) -> tensor<2x3xf32>
  %1 = arith.addf %0, %0 : tensor<2x3xf32>
  return %1 : tensor<2x3xf32>
}

llvm.func @pointers(%p: !llvm.ptr, %x: f32) {
  %y = llvm.load %p : !llvm.ptr -> f32
  %z = arith.addf %x, %y : f32
  llvm.store %z, %p : f32, !llvm.ptr
  llvm.return
}
