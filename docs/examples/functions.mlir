func.func @difference(%x: f32, %y: f32, %z: f32) -> f32 {
  %0 = arith.subf %y, %z : f32
  %1 = arith.subf %x, %0 : f32
  return %1 : f32
}

func.func @square(%in: memref<64xf32>, %out: memref<64xf32>) {
  affine.for %i = 0 to 64 {
    %0 = affine.load %in[%i] : memref<64xf32>
    %1 = arith.mulf %0, %0 : f32
    affine.store %1, %out[%i] : memref<64xf32>
  }
  return
}
