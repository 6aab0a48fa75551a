// This test fails until the pipeline lowers this kernel correctly.
// RUN: rewrite-bench fuzz %s --seed 0 --baseline='uop-lower-direct' --candidate='uop-graph-rewrite{rules=wrong.pdll}' --prove
// RUN: rewrite-bench %s --counts --seed 0 --baseline='uop-lower-direct' --candidate='uop-graph-rewrite{rules=wrong.pdll}' --prove
module {
  func.func @main(%arg0: tensor<1x1xf32>) -> tensor<1x1xf32> {
    %0 = uop.neg %arg0 : tensor<1x1xf32>
    return %0 : tensor<1x1xf32>
  }
}
