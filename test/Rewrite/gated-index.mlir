// A window over shuffled channels: the gate bounds x + k, so only the channel is left under a div or mod.
// RUN: uop-opt %s --uop-simplify | FileCheck %s --implicit-check-not=uop.div --implicit-check-not=uop.mod

// CHECK-LABEL: @padded
// CHECK: %[[CHANNEL:.*]] = uop.range axis 0
// CHECK-DAG: uop.mod %[[CHANNEL]],
// CHECK-DAG: uop.div %[[CHANNEL]],
func.func @padded(%b: memref<24xf32>) -> f32 {
  %c = uop.range axis 0 extent 6
  %x = uop.range axis 1 extent 4
  %k = uop.range axis 2 extent 3
  %0 = uop.const 0 : index
  %1 = uop.const 1 : index
  %4 = uop.const 4 : index
  %5 = uop.const 5 : index
  %8 = uop.const 8 : index
  %sum = uop.add %x, %k : index
  %after = uop.lt %0, %sum : index
  %before = uop.lt %sum, %5 : index
  %gate = uop.and %after, %before : i1
  %row = uop.mul %c, %4 : index
  %start = uop.add %row, %x : index
  %end = uop.add %start, %k : index
  %flat = uop.sub %end, %1 : index
  %high = uop.div %flat, %8 : index
  %low = uop.mod %flat, %8 : index
  %scaled = uop.mul %low, %5 : index
  %index = uop.add %scaled, %high : index
  %value = uop.load_at %b[%index] if %gate : memref<24xf32>
  return %value : f32
}

// The gate lets x + k - 1 reach the next channel.
// CHECK-LABEL: @near_miss
// CHECK: %[[K:.*]] = uop.range axis 2
// CHECK: uop.lt
// CHECK: uop.add %{{.*}}, %[[K]]
// CHECK: uop.div
func.func @near_miss(%b: memref<24xf32>) -> f32 {
  %c = uop.range axis 0 extent 6
  %x = uop.range axis 1 extent 4
  %k = uop.range axis 2 extent 3
  %0 = uop.const 0 : index
  %1 = uop.const 1 : index
  %4 = uop.const 4 : index
  %8 = uop.const 8 : index
  %sum = uop.add %x, %k : index
  %gate = uop.lt %0, %sum : index
  %row = uop.mul %c, %4 : index
  %start = uop.add %row, %x : index
  %end = uop.add %start, %k : index
  %flat = uop.sub %end, %1 : index
  %index = uop.div %flat, %8 : index
  %value = uop.load_at %b[%index] if %gate : memref<24xf32>
  return %value : f32
}
