//===- Externals.h ----------------------------------------------*- C++ -*-===//
//
// Functions that have no body.
//
// What such a function is given is recorded, since its caller can be observed
// through it. The C math library and the user's libraries are really called.
// Any other function gets seeded answers, which are the same in every run of
// one trial.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRIAL_EXTERNALS_H
#define REWRITEBENCH_LIB_TRIAL_EXTERNALS_H

#include "Frame.h"
#include "Machine.h"
#include "Port.h"
#include "llvm/ADT/StringMap.h"

namespace llvm {
class Module;
} // namespace llvm

namespace mlir::bench::trial {

struct Stub {
  enum class Kind { Unknown, Library, Print, Clock };

  std::string name;
  Kind kind;
  Frame frame;
  Signature signature;
  bool isBare = false;
};

/// What one module needs from outside.
struct Links {
  std::vector<Stub> stubs;
  /// Of the declarations that are left.
  llvm::StringMap<void *> addresses;
  /// Whether it calls a library that may have memory of its own.
  bool isOpen = false;
};

class Externals {
public:
  /// Opens `libraries`, and then MLIR's runner utilities.
  static Expected<Externals> create(FunctionOpInterface original,
                                    ArrayRef<std::string> libraries);

  /// `module` is the original, or is made from it.
  Expected<Links> link(llvm::Module &module) const;

  /// A function of the libraries themselves, and not of what they link.
  void *findInLibraries(StringRef name) const;

private:
  Error link(llvm::Function &function, Links &links) const;

  /// The original's declarations. One in the LLVM dialect has no signature.
  llvm::StringMap<std::optional<Signature>> declared;
  std::vector<void *> libraries;
};

/// Plays the stubs' functions during one run.
class StandIn {
public:
  StandIn(Machine &machine, uint64_t seed) : machine(machine), seed(seed) {}

  void answer(const Stub &stub, Address frame);

private:
  void record(const Stub &stub, const std::string &name, Array value);
  /// Records the bytes from `pointer` on, and those that they point to.
  void follow(const Stub &stub, const std::string &name, Address pointer,
              int depth);

  Machine &machine;
  uint64_t seed;
  llvm::StringMap<uint64_t> calls;
  int64_t printed = 0;
};

} // namespace mlir::bench::trial

#endif // REWRITEBENCH_LIB_TRIAL_EXTERNALS_H
