//===- Native.h -------------------------------------------------*- C++ -*-===//
//
// A function that is compiled for speed, with none of the checks.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRIAL_NATIVE_H
#define REWRITEBENCH_LIB_TRIAL_NATIVE_H

#include "Executable.h"

namespace mlir::bench::trial {

class NativeCode {
public:
  /// Lowers, optimises and links it.
  static Expected<NativeCode> compile(FunctionOpInterface function,
                                      const Externals &externals);

  /// A global that is not constant.
  struct Variable {
    std::string name;
    bool isInitialised;
    MutableArrayRef<uint8_t> bytes;
  };

  /// Takes the address of a `frame`.
  void (*entry)(Address) = nullptr;
  Frame frame;
  std::vector<Variable> variables;
  /// The object file. It does not depend on the names of private symbols.
  std::string object;

private:
  JitCode code;
};

} // namespace mlir::bench::trial

#endif // REWRITEBENCH_LIB_TRIAL_NATIVE_H
