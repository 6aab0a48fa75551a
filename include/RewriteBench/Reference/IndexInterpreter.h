//===- IndexInterpreter.h ---------------------------------------*- C++ -*-===//
//
// An interpreter of the index form, in the reference's own arithmetic. It
// judges a kernel without compiling it, and at single points of a large one.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_REFERENCE_INDEXINTERPRETER_H
#define REWRITEBENCH_REFERENCE_INDEXINTERPRETER_H

#include "RewriteBench/Reference/Exact.h"
#include "RewriteBench/Support/Error.h"
#include "llvm/ADT/SmallBitVector.h"

namespace mlir::bench {

class IndexInterpreter {
public:
  /// `store` is the one store of a kernel in index form, and `outputs` are the
  /// ranges that it depends on.
  IndexInterpreter(uop::StoreAtOp store, ArrayRef<uop::RangeOp> outputs);

  struct Write {
    int64_t position;
    Exact value;
  };

  /// What the store writes at the `point`th point of `outputs`, in row-major
  /// order. Fails if a load is out of bounds.
  Expected<Write> run(ArrayRef<TensorRef> inputs, int64_t point);

private:
  struct Instruction {
    Operation *op;
    SmallVector<size_t, 3> operands;
    DType from, to;
    std::optional<uop::AluKind> alu;
    /// The ranges that the instruction depends on, by their instruction
    /// numbers.
    llvm::SmallBitVector ranges;
    /// For a reduction, the instructions that run in each of its iterations.
    std::vector<size_t> body;
  };

  void add(Operation *op, size_t count);
  std::vector<size_t> select(const llvm::SmallBitVector &bound,
                             const llvm::SmallBitVector *changing) const;
  void setPoint(ArrayRef<size_t> ranges, int64_t point);
  Error execute(ArrayRef<size_t> body, ArrayRef<TensorRef> inputs);
  Expected<Exact> load(const Instruction &instruction,
                       ArrayRef<TensorRef> inputs) const;
  Expected<Exact> reduce(const Instruction &instruction,
                         ArrayRef<TensorRef> inputs);

  std::vector<Instruction> code;
  std::vector<Exact> values;
  DenseMap<Operation *, size_t> numberOf;
  std::vector<size_t> outputRanges, top;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_REFERENCE_INDEXINTERPRETER_H
