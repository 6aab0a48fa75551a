//===- Passes.td -------------------------------------------*- tablegen -*-===//
//
// The direct lowering, which uses no pattern driver.
//
//===----------------------------------------------------------------------===//

include "mlir/Pass/PassBase.td"

def ViewsDirectPass : Pass<"uop-views-direct"> {
  let summary = "Push all movement into the views of loads, in one walk";
  let dependentDialects = ["::mlir::uop::UOpDialect"];
}

def IndexPass : Pass<"uop-index"> {
  let summary = "Turn tensors and views into ranges and index arithmetic";
  let description = [{
    Omits zero strides, unit axes, `* 1`, `/ 1` and `+ 0`, and shares equal
    subexpressions. It simplifies nothing else. Any movement that is left is
    first pushed into the loads, as by `uop-views-direct`.
  }];
  let dependentDialects = ["::mlir::uop::UOpDialect"];
}
