// A matrix product with as many terms as ResNet50's longest sum.
func.func @main(%a: tensor<20x1x4608xf32>, %b: tensor<1x50x4608xf32>) -> tensor<20x50xf32> {
  %0 = uop.expand %a : tensor<20x1x4608xf32> -> tensor<20x50x4608xf32>
  %1 = uop.expand %b : tensor<1x50x4608xf32> -> tensor<20x50x4608xf32>
  %2 = uop.mul %0, %1 : tensor<20x50x4608xf32>
  %3 = uop.reduce sum %2 [2] : tensor<20x50x4608xf32> -> tensor<20x50xf32> loc("matmul")
  return %3 : tensor<20x50xf32>
}
