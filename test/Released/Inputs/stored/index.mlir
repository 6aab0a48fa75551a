// r_2_6_9_9_3_7_7 count=1 layer=conv1
module {
  func.func @kernel(%arg0: memref<2x6x9x9xf32>, %arg1: memref<2x3x18x18xf32>, %arg2: memref<6x3x7x7xf32>, %arg3: memref<6xf32>, %arg4: memref<6xf32>, %arg5: memref<6xf32>) {
    %0 = uop.const 9 : index
    %1 = uop.const 81 : index
    %2 = uop.const 486 : index
    %3 = uop.const 0.000000e+00 : f32
    %4 = uop.const 7 : index
    %5 = uop.const 49 : index
    %6 = uop.const 147 : index
    %7 = uop.const -57 : index
    %8 = uop.const 18 : index
    %9 = uop.const 21 : index
    %10 = uop.const 324 : index
    %11 = uop.const 972 : index
    %12 = uop.const 2 : index
    %13 = uop.range axis 0 extent 2
    %14 = uop.range axis 1 extent 6
    %15 = uop.range axis 2 extent 9
    %16 = uop.range axis 3 extent 9
    %17 = uop.range axis 4 extent 3
    %18 = uop.range axis 5 extent 7
    %19 = uop.range axis 6 extent 7
    %20 = uop.mul %16, %12 : index
    %21 = uop.mul %15, %12 : index
    %22 = uop.add %21, %18 : index
    %23 = uop.add %20, %19 : index
    %24 = uop.mul %13, %11 : index
    %25 = uop.mul %17, %10 : index
    %26 = uop.add %24, %25 : index
    %27 = uop.lt %12, %22 : index
    %28 = uop.lt %22, %9 : index
    %29 = uop.and %27, %28 : i1
    %30 = uop.mul %22, %8 : index
    %31 = uop.add %26, %30 : index
    %32 = uop.lt %12, %23 : index
    %33 = uop.and %29, %32 : i1
    %34 = uop.lt %23, %9 : index
    %35 = uop.and %33, %34 : i1
    %36 = uop.add %31, %23 : index
    %37 = uop.add %36, %7 : index
    %38 = uop.load_at %arg1[%37] if %35 : memref<2x3x18x18xf32>
    %39 = uop.mul %14, %6 : index
    %40 = uop.mul %17, %5 : index
    %41 = uop.add %39, %40 : index
    %42 = uop.mul %18, %4 : index
    %43 = uop.add %41, %42 : index
    %44 = uop.add %43, %19 : index
    %45 = uop.load_at %arg2[%44] : memref<6x3x7x7xf32>
    %46 = uop.mul %38, %45 : f32
    %47 = uop.reduce_over sum %46[%17, %18, %19] : f32
    %48 = uop.load_at %arg3[%14] : memref<6xf32>
    %49 = uop.sub %47, %48 : f32
    %50 = uop.load_at %arg4[%14] : memref<6xf32>
    %51 = uop.mul %49, %50 : f32
    %52 = uop.load_at %arg5[%14] : memref<6xf32>
    %53 = uop.add %51, %52 : f32
    %54 = uop.max %53, %3 : f32
    %55 = uop.mul %13, %2 : index
    %56 = uop.mul %14, %1 : index
    %57 = uop.add %55, %56 : index
    %58 = uop.mul %15, %0 : index
    %59 = uop.add %57, %58 : index
    %60 = uop.add %59, %16 : index
    uop.store_at %54, %arg0[%60] : memref<2x6x9x9xf32>
    return
  }
}
