//===- NestedCopies.h -------------------------------------------*- C++ -*-===//
//
// Many copies of a kernel as one input of an `*-opt` program.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRACE_NESTEDCOPIES_H
#define REWRITEBENCH_LIB_TRACE_NESTEDCOPIES_H

#include "RewriteBench/Trace/OptProgram.h"

namespace mlir::bench {

/// Each copy is in a module of its own, since its own may have a name.
constexpr int copyDepth = 2;

std::string nestCopies(StringRef generic, int64_t copies);

/// Whether `pipeline` leaves `ops` ops of a nested copy too. Some passes work
/// only on the outermost module.
bool worksNested(OptProgram &program, StringRef pipeline, StringRef generic,
                 int64_t ops);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_TRACE_NESTEDCOPIES_H
