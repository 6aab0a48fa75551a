//===- Jit.h ----------------------------------------------------*- C++ -*-===//
//
// From LLVM IR to code in this process.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRIAL_JIT_H
#define REWRITEBENCH_LIB_TRIAL_JIT_H

#include "RewriteBench/Support/Error.h"
#include "llvm/ADT/StringMap.h"

#include <memory>

namespace llvm {
class Module;
namespace orc {
class JITDylib;
} // namespace orc
} // namespace llvm

namespace mlir::bench::trial {

class JitCode {
public:
  /// Gives `module` the host's data layout.
  static Error prepare(llvm::Module &module);

  /// What is left undefined comes from this process, or else from `fallback`.
  static Expected<JitCode> compile(llvm::Module &module, bool optimises,
                                   function_ref<void *(StringRef)> fallback);

  /// Code generation calls these, and older compilers' libraries lack them.
  static constexpr StringLiteral helpers[] = {"__truncsfbf2", "__truncdfbf2"};

  /// The object file that `clang -O3 -march=native` would make of `module`.
  static Expected<std::string> compileForSpeed(llvm::Module &module);
  /// What `symbols` leave undefined comes from this process.
  static Expected<JitCode> link(StringRef object,
                                const llvm::StringMap<void *> &symbols);

  Expected<void *> lookup(StringRef name) const;

private:
  std::shared_ptr<llvm::orc::JITDylib> library;
};

} // namespace mlir::bench::trial

#endif // REWRITEBENCH_LIB_TRIAL_JIT_H
