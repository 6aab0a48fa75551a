//===- Backend.h ------------------------------------------------*- C++ -*-===//
//
// All that code generation does differently for the CPU and for CUDA. This
// header is not installed.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_CODEGEN_BACKEND_H
#define REWRITEBENCH_CODEGEN_BACKEND_H

#include "RewriteBench/Codegen/Actions.h"
#include "RewriteBench/Codegen/Compile.h"

namespace mlir::bench {

class Backend {
public:
  /// The simulator has CUDA's backend, since it runs the same PTX.
  static std::unique_ptr<Backend> create(const Target &target);
  virtual ~Backend() = default;

  /// Tuning results are kept under this number. Raise it with any change to
  /// what some actions emit, or to which are legal.
  virtual int64_t version() const = 0;

  //===--------------------------------------------------------------------===//
  // The heuristic
  //===--------------------------------------------------------------------===//

  /// Staging pays by reuse, which takes more than one row and column.
  virtual bool isWorthStaging(const Contraction &c) const {
    return c.m.size() > 1 && c.n.size() > 1;
  }
  /// The default actions for a product that is worth staging.
  virtual Actions chooseTiles(const Contraction &c) const = 0;
  /// The default actions for any other kernel.
  virtual Actions chooseLoops(const IndexKernel &kernel) const = 0;

  //===--------------------------------------------------------------------===//
  // Legality
  //===--------------------------------------------------------------------===//

  /// The outputs of one block, where no action says otherwise.
  virtual int64_t elementsPerBlock() const = 0;
  /// Fails if the target has no use for any action of that kind.
  virtual Error checkAction(Action::Kind kind) const = 0;
  /// Fails unless the tiles of a staged `plan` suit the target. It may round
  /// them.
  virtual Error fitTiles(Plan &plan, const Contraction &c) const = 0;

  //===--------------------------------------------------------------------===//
  // Emission and translation
  //===--------------------------------------------------------------------===//

  /// `contraction` is that of the plan's stage action, if it has one.
  virtual EmittedKernel
  emit(const IndexKernel &kernel, const Plan &plan,
       const std::optional<Contraction> &contraction) const = 0;
  /// Fails if `group`, in any form, needs a library that is not installed.
  virtual Error checkLibraries(StringRef group,
                               const CompileOptions &options) const = 0;
  /// All that `translate` depends on besides the module and LLVM's version.
  virtual std::string cacheKey(const CompileOptions &options) const = 0;
  /// A binary's image. This consumes `module`.
  virtual Expected<std::string>
  translate(ModuleOp module, const CompileOptions &options) const = 0;

  //===--------------------------------------------------------------------===//
  // The search space
  //===--------------------------------------------------------------------===//

  /// Where a search starts to stage a product that is not staged by default.
  virtual Action firstTiles(const Contraction &c) const = 0;
  /// The tiles to try after `tiles`. Some may be illegal.
  virtual Actions otherTiles(const Action &tiles) const = 0;

  /// The default for the most ops that a candidate may emit.
  virtual int64_t opLimit() const = 0;

  /// What a plan takes of the device, which the search's limits apply to.
  struct Footprint {
    int64_t threads = 1;
    /// Of a staged plan: the sums of a thread, where a vector or a tensor
    /// core's tile counts as one, and what M and N are rounded up to.
    int64_t sums = 1, rows = 1, columns = 1;
  };
  virtual Footprint footprintOf(const Plan &plan) const = 0;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_CODEGEN_BACKEND_H
