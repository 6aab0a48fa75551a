// r_2_6_9_9_3_7_7 count=1 layer=conv1
module {
  func.func @kernel(%arg0: memref<2x6x9x9xf32>, %arg1: memref<2x3x18x18xf32>, %arg2: memref<6x3x7x7xf32>, %arg3: memref<6xf32>, %arg4: memref<6xf32>, %arg5: memref<6xf32>) {
    %0 = uop.load %arg1 [#uop.view<[2, 6, 9, 9, 3, 7, 7] strides [1728, 0, 48, 2, 576, 24, 1]>, #uop.view<[2, 3, 24, 24] strides [972, 324, 18, 1] offset -57 mask [0, 0, 3, 3] to [2, 3, 21, 21]>] : memref<2x3x18x18xf32> -> tensor<2x6x9x9x3x7x7xf32>
    %1 = uop.load %arg2 [#uop.view<[2, 6, 9, 9, 3, 7, 7] strides [0, 147, 0, 0, 49, 7, 1]>] : memref<6x3x7x7xf32> -> tensor<2x6x9x9x3x7x7xf32>
    %2 = uop.mul %0, %1 : tensor<2x6x9x9x3x7x7xf32>
    %3 = uop.reduce sum %2 [4, 5, 6] : tensor<2x6x9x9x3x7x7xf32> -> tensor<2x6x9x9xf32>
    %4 = uop.load %arg3 [#uop.view<[2, 6, 9, 9] strides [0, 1, 0, 0]>] : memref<6xf32> -> tensor<2x6x9x9xf32>
    %5 = uop.sub %3, %4 : tensor<2x6x9x9xf32>
    %6 = uop.load %arg4 [#uop.view<[2, 6, 9, 9] strides [0, 1, 0, 0]>] : memref<6xf32> -> tensor<2x6x9x9xf32>
    %7 = uop.mul %5, %6 : tensor<2x6x9x9xf32>
    %8 = uop.load %arg5 [#uop.view<[2, 6, 9, 9] strides [0, 1, 0, 0]>] : memref<6xf32> -> tensor<2x6x9x9xf32>
    %9 = uop.add %7, %8 : tensor<2x6x9x9xf32>
    %10 = uop.const dense<0.000000e+00> : tensor<2x6x9x9xf32>
    %11 = uop.max %9, %10 : tensor<2x6x9x9xf32>
    uop.store %11, %arg0 [#uop.view<[2, 6, 9, 9] strides [486, 81, 9, 1]>] : tensor<2x6x9x9xf32> -> memref<2x6x9x9xf32>
    return
  }
}
