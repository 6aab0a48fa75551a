//===- Reductions.h ---------------------------------------------*- C++ -*-===//
//
// The edits that may make a function smaller, in any dialect. They know ops by
// their interfaces, and leave it to the verifier to refuse an edit.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_CHECK_REDUCTIONS_H
#define REWRITEBENCH_LIB_CHECK_REDUCTIONS_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::bench {

/// Edits the group that it was listed for. After a failure, that group must be
/// discarded.
using Reduction = std::function<LogicalResult()>;

/// The edits that remove most come first. Only one of them may be applied. With
/// `keepsArguments`, the kernel's arguments keep their places and types.
std::vector<Reduction> listReductions(ModuleOp group, bool keepsArguments);

/// An edit is progress if it lowers this, so shrinking ends.
using GroupSize = std::array<int64_t, 4>;
GroupSize sizeOfGroup(ModuleOp group);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_CHECK_REDUCTIONS_H
