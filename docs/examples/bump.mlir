func.func @scale(%x: i32, %y: i32) -> i32 {
  %two = arith.constant 2 : i32
  %three = arith.constant 3 : i32
  %0 = arith.muli %x, %two : i32
  %1 = arith.muli %0, %three : i32
  %2 = arith.subi %1, %y : i32
  %3 = arith.addi %2, %y : i32
  return %3 : i32
}

func.func @share(%x: i32, %y: i32) -> i32 {
  %0 = arith.muli %x, %y overflow<nsw> : i32
  %1 = arith.divsi %0, %y : i32
  return %1 : i32
}

func.func @square(%in: memref<64xf32>, %out: memref<64xf32>) {
  affine.for %i = 0 to 64 {
    %0 = affine.load %in[%i] : memref<64xf32>
    %1 = arith.mulf %0, %0 : f32
    affine.store %1, %out[%i] : memref<64xf32>
  }
  return
}
