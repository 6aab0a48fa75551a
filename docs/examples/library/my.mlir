func.func @double(%x: f32) -> f32 {
  %0 = "my.identity"(%x) : (f32) -> f32
  %1 = arith.addf %0, %0 : f32
  return %1 : f32
}
