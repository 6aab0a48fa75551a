// A matmul, and a transform script that tiles and vectorises it. To see after how many launches the script has paid for
// its compile time:
//
//   rewrite-bench matmul.mlir --candidate transform-interpreter --time-kernels

module attributes {transform.with_named_sequence} {
  func.func @matmul(%a: tensor<256x256xf32>, %b: tensor<256x256xf32>, %c: tensor<256x256xf32>) -> tensor<256x256xf32> {
    %0 = linalg.matmul ins(%a, %b : tensor<256x256xf32>, tensor<256x256xf32>)
                       outs(%c : tensor<256x256xf32>) -> tensor<256x256xf32>
    return %0 : tensor<256x256xf32>
  }

  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    // A 4x16 tile of the result stays in registers, and takes 8 terms at a time.
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %tile, %loops:3 = transform.structured.tile_using_for %matmul tile_sizes [4, 16, 8]
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    %function = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %vectorised = transform.structured.vectorize_children_and_apply_patterns %function
        : (!transform.any_op) -> !transform.any_op
    transform.apply_cse to %vectorised : !transform.any_op
    %nest = transform.structured.match ops{["scf.for"]} in %vectorised : (!transform.any_op) -> !transform.any_op
    transform.loop.hoist_loop_invariant_subsets %nest : !transform.any_op
    transform.apply_patterns to %vectorised {
      transform.apply_patterns.vector.lower_contraction lowering_strategy = "outerproduct"
      transform.apply_patterns.vector.lower_outerproduct
    } : !transform.any_op
    transform.yield
  }
}
