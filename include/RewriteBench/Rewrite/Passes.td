//===- Passes.td -------------------------------------------*- tablegen -*-===//
//
// The passes that run rules in MLIR's greedy driver.
//
//===----------------------------------------------------------------------===//

include "mlir/Pass/PassBase.td"

class RulePass<string name> : Pass<name> {
  let dependentDialects = ["::mlir::uop::UOpDialect"];
  let options = [
    ListOption<"only", "only", "std::string", "Run just the rules that match these globs">,
    ListOption<"disable", "disable", "std::string", "Leave out the rules that match these globs">,
    ListOption<"enable", "enable", "std::string", "Run these even if disabled or opt-in">,
    ListOption<"files", "rules", "std::string", "PDLL or PDL files with more rules">
  ];
}

def ViewsRewritePass : RulePass<"uop-views-rewrite"> {
  let summary = "Push all movement into the views of loads, by rewrite rules";
  let description = [{
    Transliterates each movement op into a `uop.view`, then runs the views and
    reduce families to a fixed point.
  }];
}

def SimplifyPass : RulePass<"uop-simplify"> {
  let summary = "Run every rule but those on views to a fixed point";
}

def RulesPass : RulePass<"uop-rules"> {
  let summary = "Run only the rules of the given files, on IR of any dialect";
}
