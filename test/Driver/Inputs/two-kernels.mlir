func.func @main(%x: tensor<2xf32> {uop.name = "x"}, %y: tensor<3xf32> {uop.name = "y"}) -> (tensor<2xf32>, tensor<3xf32>) {
  %sum = uop.add %x, %x : tensor<2xf32> loc("sum")
  %square = uop.mul %y, %y : tensor<3xf32> loc("square")
  return %sum, %square : tensor<2xf32>, tensor<3xf32>
}
