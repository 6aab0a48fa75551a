//===- SharedText.h ---------------------------------------------*- C++ -*-===//
//
// Keeping one copy of IR text that several kernels have in common. A kernel's
// text has "@" and a hash in its place, in one of two forms:
//
//   dense<"@HASH">   the hexadecimal string of a constant
//   @HASH            on a line of its own: whole ops, such as a helper function
//
// Shared ops may refer to shared strings, but not to other shared ops.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_SUPPORT_SHAREDTEXT_H
#define REWRITEBENCH_SUPPORT_SHAREDTEXT_H

#include "RewriteBench/Support/Error.h"
#include "llvm/ADT/DenseMap.h"

#include <map>

namespace mlir::bench {

/// The text for each hash, as in `Report::constants`.
using SharedConstants = std::map<std::string, std::string>;

/// The whole text of `ir`.
std::string expandConstants(StringRef ir, const SharedConstants &constants);
/// `ir` with its shared ops written out, and its shared strings left alone.
std::string expandSharedOps(StringRef ir, const SharedConstants &constants);
/// The length of the whole text of `ir`.
size_t expandedSize(StringRef ir, const SharedConstants &constants);
/// Adds to `used` those of `constants` that `ir` needs.
void collectConstants(StringRef ir, const SharedConstants &constants,
                      SharedConstants &used);

/// `ir` with a hash for each constant of 32 KiB or more, which `constants` then
/// has.
std::string extractConstants(StringRef ir, SharedConstants &constants);
/// `ir` with a hash for each such constant that is among `constants`.
std::string abbreviateConstants(StringRef ir, const SharedConstants &constants);

/// Takes the texts of one kernel after another, and shares the symbols and
/// strings that an earlier kernel had too. Two texts of one kernel are equal
/// after that exactly if they were before.
class TextSharer {
public:
  /// Nothing is shared until `allowance` bytes have been repeated, so that a
  /// small report has all its IR in place.
  explicit TextSharer(size_t allowance = 128 << 10) : allowance(allowance) {}

  /// Moves on to a new kernel. `texts` count against the allowance.
  void beginKernel(ArrayRef<StringRef> texts);
  /// `ir` with a hash for each repeated part, which `constants` then has.
  std::string share(StringRef ir, SharedConstants &constants);
  /// `ir` without the parts that `share` would take out.
  std::string ownPart(StringRef ir);

  /// Both steps, for a kernel that has only one text.
  std::string shareKernel(StringRef ir, SharedConstants &constants) {
    beginKernel(ir);
    return share(ir, constants);
  }

private:
  /// Takes a repeated part, and returns what stands for it.
  using Replacer = function_ref<std::string(StringRef)>;

  std::string replaceRepeats(StringRef ir, Replacer replace);
  bool isRepeat(uint64_t hash);

  size_t allowance, repeatedBytes = 0;
  int64_t kernel = 0;
  /// By the hash of each part, the first kernel that had it.
  DenseMap<uint64_t, int64_t> firstKernels;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_SUPPORT_SHAREDTEXT_H
