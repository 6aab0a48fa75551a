func.func @main(%x: tensor<100xf32> {uop.name = "x"}, %y: tensor<100xf32> {uop.name = "y"}) -> tensor<100xf32> {
  %sum = uop.add %x, %y : tensor<100xf32> loc("adder")
  return %sum : tensor<100xf32>
}
