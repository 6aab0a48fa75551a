// Three elementwise ops, which `linalg-fuse-elementwise-ops` makes into one loop:
//
//   rewrite-bench elementwise.mlir --time-kernels --baseline linalg-generalize-named-ops \
//     --candidate linalg-generalize-named-ops,linalg-fuse-elementwise-ops

!t = tensor<?xf32>

func.func @scale_and_shift(%x: !t, %scale: !t, %bias: !t) -> !t {
  %c0 = arith.constant 0 : index
  %size = tensor.dim %x, %c0 : !t
  %empty = tensor.empty(%size) : !t
  %0 = linalg.mul ins(%x, %scale : !t, !t) outs(%empty : !t) -> !t
  %1 = linalg.add ins(%0, %bias : !t, !t) outs(%empty : !t) -> !t
  %2 = linalg.abs ins(%1 : !t) outs(%empty : !t) -> !t
  return %2 : !t
}
