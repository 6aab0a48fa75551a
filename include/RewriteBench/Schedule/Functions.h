//===- Functions.h ----------------------------------------------*- C++ -*-===//
//
// Models in other dialects, where each function is a kernel; and the way back
// from a uop group to a model.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_SCHEDULE_FUNCTIONS_H
#define REWRITEBENCH_SCHEDULE_FUNCTIONS_H

#include "RewriteBench/Schedule/Schedule.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::bench {

/// Whether `module` has no op of the uop dialect, and is not a uop model.
bool isForeign(ModuleOp module);

/// Whether `group` is a uop group, rather than such a function.
bool isKernelGroup(ModuleOp group);

/// A group for each function with a body, at any depth. Its IR is `module` with
/// only that function, which is first and public, the symbols that it needs,
/// and the transform scripts. The IR has locations, and the key does not depend
/// on them. The schedule has no buffers and no nodes.
Expected<Schedule> scheduleFunctions(ModuleOp module);
/// Likewise, but a large constant that several groups use goes to `constants`,
/// and their IR has its hash.
Expected<Schedule>
scheduleFunctions(ModuleOp module,
                  std::map<std::string, std::string> &constants);

/// Like `scheduleFunctions`, but a function on tensors is cut into kernels: a
/// contraction or reduction with its elementwise neighbours. Its large
/// constants become arguments. Only the func dialect needs to be loaded, and no
/// other is loaded for it.
Expected<Schedule> scheduleOutlined(ModuleOp module);
Expected<Schedule>
scheduleOutlined(ModuleOp module,
                 std::map<std::string, std::string> &constants);

/// The function that such a group is for: its first one with a body, at any
/// depth. Null if there is none.
FunctionOpInterface kernelOf(ModuleOp group);

/// A model that schedules to `group`, which is in graph form.
Expected<OwningOpRef<ModuleOp>> modelOfGroup(MLIRContext &context,
                                             const Group &group);

} // namespace mlir::bench

#endif // REWRITEBENCH_SCHEDULE_FUNCTIONS_H
