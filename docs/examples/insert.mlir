// Four ops on which one-shot-bufferize is quick. A chain of 200 copies is not.
func.func @update(%t: tensor<64xf32>, %i: index, %x: f32) -> tensor<64xf32> {
  %0 = tensor.extract %t[%i] : tensor<64xf32>
  %1 = arith.addf %0, %x : f32
  %2 = arith.mulf %1, %1 : f32
  %3 = tensor.insert %2 into %t[%i] : tensor<64xf32>
  return %3 : tensor<64xf32>
}
