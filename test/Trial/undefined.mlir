// Where the original is undefined, or leaves a choice, a rewrite may use that freedom.
// RUN: rewrite-bench %s --counts --rules %S/Inputs/allowed.pdll --candidate uop-rules --kernel 'may_*' --require-check \
// RUN:   | FileCheck %s --check-prefix=ALLOWED --implicit-check-not=candidate_rewrites=0
// ALLOWED: total kernels=13 {{.*}} check=match

// The same rules are wrong without it.
// RUN: %exits 1 rewrite-bench %s --counts --rules %S/Inputs/allowed.pdll --candidate uop-rules --kernel 'must_*' \
// RUN:   --no-blame | FileCheck %s --check-prefix=WRONG
// WRONG-DAG: mismatch must_wrap {{.*}}: result 0 is
// WRONG-DAG: mismatch must_keep_nan {{.*}}: result 0 is 0, and without the pipeline nan
// WRONG-DAG: mismatch must_keep_sign {{.*}}: result 0 is -0, and without the pipeline 0
// WRONG-DAG: mismatch must_stay_inside {{.*}}: it reads out of bounds
// WRONG-DAG: mismatch must_end {{.*}}: it does not finish

// RUN: rewrite-bench %s --counts --kernel 'never_*' | FileCheck %s --check-prefix=NEVER
// NEVER-DAG: inconclusive never_valid {{.*}}: no trial is valid: without the pipeline it fails a check (memref.load: out-of-bounds access)
// NEVER-DAG: inconclusive never_written {{.*}}: its outputs are empty or undefined in every trial
// NEVER-DAG: inconclusive never_inside {{.*}}: no trial is valid: without the pipeline it writes out of bounds
// NEVER-DAG: inconclusive never_alive {{.*}}: no trial is valid: without the pipeline it reads out of bounds

func.func @may_not_wrap(%x: i32, %y: i32) -> i32 {
  %p = arith.muli %x, %y overflow<nsw> : i32
  %r = arith.divsi %p, %y : i32
  return %r : i32
}
func.func @must_wrap(%x: i32, %y: i32) -> i32 {
  %p = arith.muli %x, %y : i32
  %r = arith.divsi %p, %y : i32
  return %r : i32
}

func.func @may_not_divide_by_zero(%x: i8) -> i8 {
  %r = arith.divui %x, %x : i8
  return %r : i8
}

func.func @may_not_shift_too_far(%x: i16) -> i1 {
  %one = arith.constant 1 : i16
  %zero = arith.constant 0 : i16
  %bit = arith.shli %one, %x : i16
  %r = arith.cmpi ne, %bit, %zero {holds} : i16
  return %r : i1
}

func.func @may_not_convert_too_much(%x: f32) -> i1 {
  %i = arith.fptoui %x : f32 to i8
  %back = arith.uitofp %i : i8 to f32
  %floor = math.trunc %x : f32
  %r = arith.cmpf oeq, %back, %floor {holds} : f32
  return %r : i1
}

func.func @may_not_leave_its_row(%a: memref<4x4xi32>, %j: index) -> i1 {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %unused = memref.load %a[%c0, %j] : memref<4x4xi32>
  memref.store %unused, %a[%c0, %c0] : memref<4x4xi32>
  %r = arith.cmpi ult, %j, %c4 {holds} : index
  return %r : i1
}

// In memory, such a slice would only run into the next row.
func.func @may_not_overhang(%x: tensor<1x2xi32>, %into: tensor<4x4xi32>, %j: index) -> (tensor<4x4xi32>, i1) {
  %c3 = arith.constant 3 : index
  %t = tensor.insert_slice %x into %into[0, %j][1, 2][1, 1] : tensor<1x2xi32> into tensor<4x4xi32>
  %r = arith.cmpi ult, %j, %c3 {holds} : index
  return %t, %r : tensor<4x4xi32>, i1
}

// All 64 bits choose the case, although upstream's lowering takes only 32.
func.func @may_trust_a_switch(%i: index) -> i1 {
  %c0 = arith.constant 0 : index
  %taken = scf.index_switch %i -> index
  case 0 { scf.yield %i : index }
  default { scf.yield %c0 : index }
  %r = arith.cmpi eq, %taken, %c0 {holds} : index
  return %r : i1
}

func.func @may_drop_nan(%x: f32) -> f32 {
  %r = arith.subf %x, %x fastmath<nnan,ninf> : f32
  return %r : f32
}
func.func @must_keep_nan(%x: f32) -> f32 {
  %r = arith.subf %x, %x : f32
  return %r : f32
}

func.func @may_drop_sign(%x: f64) -> f64 {
  %zero = arith.constant 0.0 : f64
  %r = arith.addf %x, %zero fastmath<nsz> {left} : f64
  return %r : f64
}
func.func @must_keep_sign(%x: f64) -> f64 {
  %zero = arith.constant 0.0 : f64
  %r = arith.addf %x, %zero {left} : f64
  return %r : f64
}

func.func @may_reassociate(%x: f16, %y: f16, %z: f16) -> (f16, i1) {
  %s = arith.addf %x, %y fastmath<reassoc> : f16
  %r = arith.addf %s, %z fastmath<reassoc> {regroup} : f16
  %positive = arith.cmpf ogt, %r, %x : f16
  return %r, %positive : f16, i1
}

func.func @may_skip_a_rounding(%x: f32) -> f32 {
  %narrow = arith.truncf %x fastmath<contract> : f32 to f16
  %r = arith.extf %narrow fastmath<contract> : f16 to f32
  return %r : f32
}

func.func @may_fill_what_is_empty(%x: tensor<2xi32>, %y: tensor<4xi32>) -> tensor<4xi32> {
  %e = tensor.empty() : tensor<4xi32>
  %t = tensor.insert_slice %x into %e[1][2][1] : tensor<2xi32> into tensor<4xi32>
  %u = tensor.insert_slice %x into %y[1][2][1] : tensor<2xi32> into tensor<4xi32>
  %r = arith.maxsi %u, %t {left} : tensor<4xi32>
  return %r : tensor<4xi32>
}

func.func @may_choose_for_poison(%c: i1, %x: i32) -> i32 {
  %p = ub.poison : i32
  %s = arith.select %c, %x, %p : i32
  %r = arith.maxsi %x, %s {left} : i32
  return %r : i32
}

func.func @must_stay_inside(%a: memref<4xi32>, %i: index) -> i32 {
  %c3 = arith.constant 3 : index
  %j = arith.minui %i, %c3 {left} : index
  %unused = memref.load %a[%j] : memref<4xi32>
  %r = arith.subi %unused, %unused : i32
  return %r : i32
}

func.func @must_end(%x: i8) -> i8 {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %r = scf.while (%i = %x) : (i8) -> i8 {
    %go = arith.cmpi ne, %i, %zero : i8
    scf.condition(%go) %i : i8
  } do {
  ^bb0(%i: i8):
    %j = arith.shrui %i, %one {left} : i8
    scf.yield %j : i8
  }
  return %r : i8
}

func.func @never_valid(%x: memref<4xf32>) -> f32 {
  %far = arith.constant 4000000 : index
  %r = memref.load %x[%far] : memref<4xf32>
  return %r : f32
}

func.func @never_written() -> tensor<2xf32> {
  %r = tensor.empty() : tensor<2xf32>
  return %r : tensor<2xf32>
}

func.func @never_inside(%x: vector<4xf32>) {
  %c0 = arith.constant 0 : index
  %m = memref.alloc() {alignment = 64} : memref<3xf32>
  vector.store %x, %m[%c0] : memref<3xf32>, vector<4xf32>
  return
}

func.func @never_alive(%x: f32) -> f32 {
  %m = memref.alloc() : memref<f32>
  memref.store %x, %m[] : memref<f32>
  memref.dealloc %m : memref<f32>
  %r = memref.load %m[] : memref<f32>
  return %r : f32
}
