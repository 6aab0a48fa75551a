//===- Port.h ---------------------------------------------------*- C++ -*-===//
//
// What a function's arguments and results look like from outside.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRIAL_PORT_H
#define REWRITEBENCH_LIB_TRIAL_PORT_H

#include "Array.h"
#include "RewriteBench/Support/Error.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::bench::trial {

/// The most elements that an argument or a result may have.
constexpr int64_t maxElements = int64_t(1) << 27;

/// An argument, a result or a global.
struct Port {
  enum class Kind {
    /// A scalar, a complex number or a vector.
    Value,
    Tensor,
    MemRef,
    /// An `!llvm.ptr`, which is given a buffer.
    Pointer
  };

  /// Fails for a type whose values cannot be made up or compared.
  static Expected<Port> of(Type type);

  bool isBuffer() const { return kind != Kind::Value; }
  /// Whether one array could be a value of both.
  bool fits(const Port &other) const;
  /// The extents of `array`, less those of a cell.
  ArrayRef<int64_t> outerShapeOf(const Array &array) const {
    return ArrayRef(array.shape).drop_back(cell.size());
  }
  /// An array of zeros, for a value with these outer extents.
  Array allocate(Shape sizes) const {
    llvm::append_range(sizes, cell);
    return {element, std::move(sizes)};
  }
  size_t cellBytes() const { return llvm::product_of(cell) * element.bytes(); }

  Kind kind = Kind::Value;
  Element element;
  bool isIndex = false, isUnranked = false;
  /// A buffer's extents, which may be dynamic.
  Shape shape;
  /// The extents of each item in it: of a vector, and 2 for a complex number.
  /// They come last in an array's shape.
  Shape cell;
  /// Of a memref with a layout, in cells. These may be dynamic too.
  Shape strides;
  int64_t offset = 0;
};

struct Signature {
  static Expected<Signature> of(FunctionOpInterface function);

  std::vector<Port> arguments, results;
};

} // namespace mlir::bench::trial

#endif // REWRITEBENCH_LIB_TRIAL_PORT_H
