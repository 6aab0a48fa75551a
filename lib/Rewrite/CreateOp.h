//===- CreateOp.h -----------------------------------------------*- C++ -*-===//
//
// Building the ops that rules build most often.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_REWRITE_CREATEOP_H
#define REWRITEBENCH_LIB_REWRITE_CREATEOP_H

#include "mlir/IR/Builders.h"

namespace mlir::uop {

/// An op with one result. `Op::create` takes twice as long, since it looks the
/// op up by its name and fills an `OperationState`.
template <typename Op>
Value createOp(OpBuilder &builder, Location loc, Type type,
               ArrayRef<Value> operands,
               typename Op::template InferredProperties<Op> properties = {}) {
  MLIRContext *context = builder.getContext();
  OperationName name =
      *RegisteredOperationName::lookup(TypeID::get<Op>(), context);
  return builder
      .insert(Operation::create(loc, name, ArrayRef(type), operands,
                                DictionaryAttr::get(context),
                                Op::hasProperties() ? &properties : nullptr,
                                /*successors=*/{}, /*numRegions=*/0))
      ->getResult(0);
}

} // namespace mlir::uop

#endif // REWRITEBENCH_LIB_REWRITE_CREATEOP_H
