// Two functions in the dialect of test/Foo. Only the first negates a sum.

func.func @mixed(%a: i32, %b: i32, %c: i32) -> (i32, i32) {
  %0 = foo.neg %a : i32
  %1 = foo.neg %0 : i32
  %2 = foo.mul %1, %b : i32
  %3 = foo.add %2, %c : i32
  %4 = foo.neg %3 : i32
  %5 = foo.mul %4, %4 : i32
  %6 = foo.neg %5 : i32
  %7 = foo.neg %6 : i32
  %8 = foo.mul %b, %c : i32
  return %7, %8 : i32, i32
}

func.func @plain(%a: i32, %b: i32) -> i32 {
  %0 = foo.neg %a : i32
  %1 = foo.neg %0 : i32
  %2 = foo.mul %1, %b : i32
  return %2 : i32
}
