#include "Invocation.h"

#include "Flags.h"

using namespace mlir;
using namespace mlir::bench;

Invocation bench::recordInvocation(StringRef command, const CommandLine &line,
                                   ArrayRef<std::string> inputs,
                                   const Console &console) {
  CommandLine common("", "");
  LoadOptions loading;
  CompareOptions comparing;
  declareCommon(common, loading, comparing);

  Invocation run{console.typedName().str(), command.str(), inputs.vec()};
  for (const Invocation::Option &option : line.spelledOptions()) {
    StringRef name = option.front();
    name.consume_front("--");
    (common.declares(name) ? run.common : run.others).push_back(option);
  }
  return run;
}
