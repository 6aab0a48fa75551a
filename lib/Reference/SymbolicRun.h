//===- SymbolicRun.h --------------------------------------------*- C++ -*-===//
//
// Running a function in upstream's dialects on unknown arguments.
//
// Integer ops, branches and calls are followed exactly. Any other op is
// abstracted: a pure op is an unknown function of its operands, and the rest
// are events, such as a store or a loop, whose results can be anything. A proof
// still holds under abstraction, but a counter-example may be spurious.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_REFERENCE_SYMBOLICRUN_H
#define REWRITEBENCH_LIB_REFERENCE_SYMBOLICRUN_H

#include "IntegerOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

#include <map>

namespace mlir::bench {

/// A small value of integers has a lane for each element. Any other value is
/// one opaque lane, which can only be compared for equality.
using Term = std::vector<Lane>;

/// 0 if values of `type` are not followed element by element.
size_t countLanes(Type type);

/// Gives two runs the same names for the same things.
class Vocabulary {
public:
  explicit Vocabulary(z3::context &context) : context(context) {}

  /// Equal for ops that differ only in their operands and their regions' ops.
  unsigned kindOf(Operation *op);
  /// A value of `type` that is an unknown function of `inputs`. If it stands
  /// for an abstraction, `origin` names that.
  Term unknown(const Twine &name, Type type, ArrayRef<Term> inputs,
               std::optional<std::string> origin);
  /// The origin of some abstraction that `claim` depends on.
  std::optional<std::string> findAbstraction(const z3::expr &claim) const;

  z3::context &context;

private:
  DenseMap<std::pair<OperationName, Attribute>, unsigned> kinds;
  std::map<std::string, std::string> origins;
};

class SymbolicRun {
public:
  struct Event {
    Operation *op;
    unsigned kind;
    z3::expr isReached;
    std::vector<Term> operands;
  };

  explicit SymbolicRun(Vocabulary &vocabulary)
      : vocabulary(vocabulary), context(vocabulary.context),
        undefined(context) {}

  /// Fails, and sets `obstacle`, on recursion or a loop of branches.
  LogicalResult run(func::FuncOp function);
  z3::expr isUndefined() const { return z3::mk_or(undefined); }

  /// May change the term that an operand is taken to have.
  std::function<void(OpOperand &, const z3::expr &isReached, Term &)> onOperand;

  std::vector<Term> arguments, results;
  std::vector<Event> events;
  DenseMap<Value, Term> terms;
  std::string obstacle;

private:
  using Terms = std::vector<Term>;
  /// One way into a block, or out of a region.
  struct Arrival {
    z3::expr isTaken;
    Terms values;
  };

  FailureOr<Terms> runRegion(Region &region, Arrival entry, bool endsInEvent);
  FailureOr<Terms> readOperands(Operation *op, const z3::expr &isReached);
  FailureOr<Terms> runOp(Operation *op, const Terms &operands,
                         const z3::expr &isReached);
  FailureOr<Terms> runCall(func::FuncOp callee, Arrival entry);
  FailureOr<Terms> runEvent(Operation *op, const Terms &operands,
                            const z3::expr &isReached);
  std::optional<Terms> runLanes(Operation *op, const Terms &operands,
                                const z3::expr &isReached);
  std::optional<Term> runConstant(Operation *op);
  /// Whether a branch on `condition` goes its first way.
  z3::expr branchOn(const Term &condition, const z3::expr &isReached);
  Terms unknowns(const Twine &name, TypeRange types, Operation *op,
                 ArrayRef<Term> inputs = {});
  static Arrival merge(ArrayRef<Arrival> arrivals);
  LogicalResult giveUp(StringRef why);

  Vocabulary &vocabulary;
  z3::context &context;
  z3::expr_vector undefined;
  SmallVector<Operation *> callers;
  int64_t opsRun = 0;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_REFERENCE_SYMBOLICRUN_H
