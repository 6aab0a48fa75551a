memref.global "private" constant @table : memref<2xi32> = dense<[3, 5]>

func.func private @helper(%x: i32) -> i32 {
  %0 = arith.muli %x, %x : i32
  return %0 : i32
}

func.func @chain(%a: i32, %i: index) -> i32 {
  %table = memref.get_global @table : memref<2xi32>
  %0 = memref.load %table[%i] : memref<2xi32>
  %1 = arith.muli %a, %0 : i32
  %2 = func.call @helper(%1) : (i32) -> i32
  return %2 : i32
}

func.func @apart(%a: i32) -> i64 {
  %0 = arith.extsi %a : i32 to i64
  return %0 : i64
}

func.func @recursive(%a: i32) -> i64 {
  %0 = func.call @recursive(%a) : (i32) -> i64
  return %0 : i64
}

func.func @empty() {
  return
}
