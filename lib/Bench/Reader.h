//===- Reader.h -------------------------------------------------*- C++ -*-===//
//
// Reading text into a model, which decides its kernel family. This process
// parses only uop. Any other dialect may be a plugin's, and is left to a
// worker.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_BENCH_READER_H
#define REWRITEBENCH_LIB_BENCH_READER_H

#include "LoadedModel.h"

namespace mlir::bench {

/// Each sets the model's family, and then its module or else its schedule.
/// One `worker` can read many files.
Error readIR(StringRef text, const LoadOptions &options, LoweringWorker &worker,
             LoadedModel &model);
Error readSavedKernels(StringRef text, const LoadOptions &options,
                       LoweringWorker &worker, LoadedModel &model);

/// With locations, since those are the layers.
std::string printGraph(ModuleOp module);
Expected<std::string> printGraph(const LoadedModel &model,
                                 const LoadOptions &options);

/// The worker's side.
void serveReader(WorkerServer &server,
                 std::shared_ptr<const DialectRegistry> dialects);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_BENCH_READER_H
