//===- Storage.h ------------------------------------------------*- C++ -*-===//
//
// The types and layouts in which a schedule stores what tensor cores will read.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_SCHEDULE_STORAGE_H
#define REWRITEBENCH_LIB_SCHEDULE_STORAGE_H

#include "RewriteBench/Dialect/UOps.h"
#include "RewriteBench/Schedule/Schedule.h"

namespace mlir::bench {

/// Below f32, the operands of products are stored in the precision's own type,
/// and those of convolutions with their channels last. In tf32 they are stored
/// rounded if nothing else reads them. Inputs, outputs and the sources of
/// gathers stay as the model has them.
class StoragePlan {
public:
  StoragePlan(Block &body, const DenseSet<Operation *> &roots,
              Precision precision);

  /// As `Buffer::spec` and `Buffer::order`.
  TensorSpec specOf(Value value) const;
  ArrayRef<int64_t> orderOf(Value value) const;
  bool holdsTf32(Value value) const { return rounded.contains(value); }
  /// As `Schedule::roundedOperands`.
  std::vector<OpOperand *> roundedOperands() const;

  /// Builds `value` from the tensor that is stored for it, and the other way.
  Value unpack(OpBuilder &builder, Value value, Value stored) const;
  Value pack(OpBuilder &builder, Value value, Value computed) const;
  /// Rounds those operands of `copy` that `original` needs to have rounded.
  void roundOperands(OpBuilder &builder, Operation *original,
                     Operation *copy) const;

private:
  bool isStored(Value value) const;
  bool feedsOnlyProducts(Value value) const;
  void addProduct(uop::ReduceOp sum, Operation *root);
  void choose(Value value, bool isImage);
  Type narrowType(MLIRContext *context) const;

  const DenseSet<Operation *> &roots;
  Precision precision;
  DenseSet<Value> fixed, narrow, rounded, channelsLast;
  /// The operands of products, each with the stored value that it rearranges.
  DenseMap<OpOperand *, Value> sources;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_SCHEDULE_STORAGE_H
