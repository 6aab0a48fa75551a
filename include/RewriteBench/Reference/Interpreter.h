//===- Interpreter.h --------------------------------------------*- C++ -*-===//
//
// An f64 interpreter of the graph form. It shares no code with views, rules or
// code generation, so that a bug in those cannot hide from it.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_REFERENCE_INTERPRETER_H
#define REWRITEBENCH_REFERENCE_INTERPRETER_H

#include "RewriteBench/Reference/Exact.h"

namespace mlir::bench {

class Interpreter {
public:
  /// Says that `leaf` holds `data`. Arguments, parameters, loads and constants
  /// that are not uniform all need this.
  void bind(Value leaf, TensorRef data) { leaves[leaf] = std::move(data); }

  /// Says how the device may add up sums of products. Only products of f16,
  /// bf16 or tf32 can be truncated.
  void sumProductsBy(Summation how) { summation = how; }
  /// Says that each of `operands` is rounded to `type` where it is used. An f32
  /// stands for tf32.
  void round(ArrayRef<OpOperand *> operands, DType type) {
    roundedOperands.insert_range(operands);
    roundedType = type;
  }

  /// Binds the loads of a group in graph form, and returns what it stores.
  Value bindGroup(Block &group, ArrayRef<TensorRef> inputs);

  /// The elements of `tensor` at the given row-major positions.
  std::vector<Exact> evaluate(Value tensor, ArrayRef<int64_t> positions) const;

  /// Evaluates every reduction and gather of `body` whole, in order, and keeps
  /// the results. Without this, stacked reductions take exponential time.
  void rememberReductions(Block &body);

private:
  bool isNarrow(OpOperand &factor) const;
  Summation summationOf(uop::ReduceOp op) const;
  /// `values` of `operand`, as its user sees them.
  void applyRounding(OpOperand &operand, MutableArrayRef<Exact> values) const;
  Exact reduceAt(uop::ReduceOp op, int64_t position) const;
  std::vector<Exact> gatherAt(uop::GatherOp op,
                              ArrayRef<int64_t> positions) const;
  std::vector<Exact> evaluateDirectly(Value value,
                                      ArrayRef<int64_t> positions) const;

  DenseMap<Value, TensorRef> leaves;
  DenseMap<Value, std::vector<Exact>> remembered;
  Summation summation = Summation::Unbiased;
  DenseSet<OpOperand *> roundedOperands;
  DType roundedType = DType::F32;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_REFERENCE_INTERPRETER_H
