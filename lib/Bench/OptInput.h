//===- OptInput.h -----------------------------------------------*- C++ -*-===//
//
// IR that only an `*-opt` program can parse. We cut and shrink its generic
// form, and the program turns each result back into the form that people write.
// That form is easier to read, and changes less from one MLIR to the next.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_BENCH_OPTINPUT_H
#define REWRITEBENCH_LIB_BENCH_OPTINPUT_H

#include "LoadedModel.h"

namespace mlir::bench {

/// Sets the model's schedule. Fails unless the programs of both arms take
/// `text`.
Error readWithOpt(StringRef text, const LoadOptions &options,
                  LoadedModel &model);

/// As `KernelFamily::shrink`.
Group shrinkWithOpt(const Group &group, LoweringWorker &worker,
                    const LoadOptions &options,
                    function_ref<bool(const Group &)> stillFails, Seconds limit,
                    bool keepsArguments);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_BENCH_OPTINPUT_H
