//===- TensorKernels.h ------------------------------------------*- C++ -*-===//
//
// `--outline`: making a group of each distinct kernel of the functions on
// tensors.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_SCHEDULE_TENSORKERNELS_H
#define REWRITEBENCH_LIB_SCHEDULE_TENSORKERNELS_H

#include "RewriteBench/Schedule/Schedule.h"

namespace mlir::bench {

/// Each group's IR is what `store` makes of its text.
Expected<std::vector<Group>>
outlineTensorKernels(ModuleOp module,
                     function_ref<std::string(std::string)> store);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_SCHEDULE_TENSORKERNELS_H
