//===- Passes.td -------------------------------------------*- tablegen -*-===//
//
// The passes that run rules.
//
//===----------------------------------------------------------------------===//

include "mlir/Pass/PassBase.td"

class RulePass<string name, string defaultDriver = "sweep"> : Pass<name> {
  let dependentDialects = ["::mlir::uop::UOpDialect"];
  let options = [
    ListOption<"only", "only", "std::string", "Run just the rules that match these globs">,
    ListOption<"disable", "disable", "std::string", "Leave out the rules that match these globs">,
    ListOption<"enable", "enable", "std::string", "Run these even if disabled or opt-in">,
    ListOption<"files", "rules", "std::string", "PDLL or PDL files with more rules">,
    Option<"driver", "driver", "std::string", "\"" # defaultDriver # "\"",
           "sweep, or greedy for MLIR's own driver">
  ];
}

def ViewsRewritePass : RulePass<"uop-views-rewrite"> {
  let summary = "Push all movement into the views of loads, by rewrite rules";
  let description = [{
    Puts a `uop.view` on each stored tensor, then runs the views and reduce
    families to a fixed point. Movement that no such view reaches becomes a
    `uop.view` too.
  }];
}

def SimplifyPass : RulePass<"uop-simplify"> {
  let summary = "Run every rule but those on views to a fixed point";
}

def RulesPass : RulePass<"uop-rules", "greedy"> {
  let summary = "Run only the rules of the given files, on IR of any dialect";
}
