// A vector that LLVM would take too long to compile is skipped at once, and one at the limit is checked.
// RUN: rewrite-bench %s --counts --trials 2 --candidate cse --kernel-timeout 60 | FileCheck %s
// CHECK-DAG: kernel at_limit {{.*}} check=match
// CHECK-DAG: skipped past_limit {{.*}}: it has a vector of 32,768 elements, and the limit is 4,096

func.func @at_limit(%a: vector<64x64xf32>) -> vector<64x64xf32> {
  %0 = arith.addf %a, %a : vector<64x64xf32>
  %1 = arith.addf %a, %a : vector<64x64xf32>
  %2 = arith.mulf %0, %1 : vector<64x64xf32>
  return %2 : vector<64x64xf32>
}

func.func @past_limit(%a: vector<32x32x32xbf16>) -> vector<32x32x32xbf16> {
  %0 = math.sin %a : vector<32x32x32xbf16>
  %1 = math.sin %a : vector<32x32x32xbf16>
  %2 = arith.mulf %0, %1 : vector<32x32x32xbf16>
  return %2 : vector<32x32x32xbf16>
}
