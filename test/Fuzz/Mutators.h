//===- Mutators.h -----------------------------------------------*- C++ -*-===//
//
// Changes that keep a file well formed. Changing bytes seldom makes a number
// extreme without breaking the syntax or a length around it.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_TEST_FUZZ_MUTATORS_H
#define REWRITEBENCH_TEST_FUZZ_MUTATORS_H

#include "llvm/ADT/StringRef.h"

#include <random>

namespace mlir::bench {

/// Each returns an empty string if it finds nothing to change.
std::string mutateNumber(llvm::StringRef text, std::mt19937 &random);
std::string mutateOnnxField(llvm::StringRef model, std::mt19937 &random);

} // namespace mlir::bench

#endif // REWRITEBENCH_TEST_FUZZ_MUTATORS_H
