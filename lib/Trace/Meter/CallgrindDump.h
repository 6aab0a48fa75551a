//===- CallgrindDump.h ------------------------------------------*- C++ -*-===//
//
// The files that Callgrind writes, given the flags of `Launcher`.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRACE_METER_CALLGRINDDUMP_H
#define REWRITEBENCH_LIB_TRACE_METER_CALLGRINDDUMP_H

#include "RewriteBench/Support/Error.h"

#include <map>

namespace mlir::bench {

struct CallgrindDump {
  /// Of all the calls of one function, with the functions that it calls.
  struct Calls {
    int64_t count = 0, instructions = 0;
  };

  /// Keeps the calls of those functions whose name `isWanted`.
  static Expected<CallgrindDump> read(StringRef path,
                                      function_ref<bool(StringRef)> isWanted);

  int64_t instructions = 0;
  /// A call from within the same function has a name of its own, such as "f'2".
  std::map<std::string, Calls> functions;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_TRACE_METER_CALLGRINDDUMP_H
