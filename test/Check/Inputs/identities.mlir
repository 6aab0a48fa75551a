// What random graphs seldom hit: identities that need particular constants.
!t = tensor<64xi32>
func.func @main(%a: !t, %x: tensor<4x2xf32>) -> (!t, !t, !t, tensor<5xf32>) {
  %c4 = uop.const dense<4> : !t
  %c5 = uop.const dense<5> : !t
  %c11 = uop.const dense<11> : !t
  %c12 = uop.const dense<12> : !t
  %cm2 = uop.const dense<-2> : !t
  %cm10 = uop.const dense<-10> : !t

  // 5a % 12 % 5
  %0 = uop.mul %a, %c5 : !t
  %1 = uop.mod %0, %c12 : !t
  %2 = uop.mod %1, %c5 : !t
  // (a - 2) / 4
  %3 = uop.add %a, %cm2 : !t
  %4 = uop.div %3, %c4 : !t
  // -10a / 11
  %5 = uop.mul %a, %cm10 : !t
  %6 = uop.div %5, %c11 : !t
  // An index i % 4, where i reaches 4.
  %7 = uop.permute %x [1, 0] : tensor<4x2xf32> -> tensor<2x4xf32>
  %8 = uop.reshape %7 : tensor<2x4xf32> -> tensor<8xf32>
  %9 = uop.shrink %8 at [0] : tensor<8xf32> -> tensor<5xf32>
  return %2, %4, %6, %9 : !t, !t, !t, tensor<5xf32>
}
