//===- NoProver.cpp -------------------------------------------------------===//
//
// Takes the place of Prover.cpp in a build without Z3.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Reference/Prover.h"

using namespace mlir;
using namespace mlir::bench;

struct Prover::State {};

Prover::Prover(double) {}
Prover::~Prover() = default;

Proof Prover::proveEqual(Operation *, ValueRange, Value) {
  return {Proof::Status::Unknown, "this build has no Z3"};
}

Proof Prover::proveRefines(Operation *, Operation *, const Origins &) {
  return {Proof::Status::NotAttempted, "this build has no Z3"};
}
