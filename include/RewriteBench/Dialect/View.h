//===- View.h ---------------------------------------------------*- C++ -*-===//
//
// The view algebra: movement as strides, offsets and masks. It knows no IR.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_DIALECT_VIEW_H
#define REWRITEBENCH_DIALECT_VIEW_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#include <optional>

namespace mlir::uop {

/// The strides of a row-major tensor.
SmallVector<int64_t, 8> rowMajorStrides(ArrayRef<int64_t> shape);

/// A strided, masked window on a row-major sequence. No extent is zero.
struct View {
  struct Axis {
    int64_t extent, stride;
    /// Only coordinates in [low, high) hold data. The others read as zero.
    int64_t low, high;

    bool isMasked() const { return low > 0 || high < extent; }
    bool operator==(const Axis &) const = default;
  };

  static View contiguous(ArrayRef<int64_t> shape);

  SmallVector<int64_t, 8> shape() const;
  int64_t elements() const;
  bool isMasked() const;
  /// Whether no element holds data.
  bool isEmpty() const;
  /// Whether element i of the view is element i of what lies beneath.
  bool isContiguous() const;
  /// The least and greatest position that holds data, if neither overflows.
  std::optional<std::pair<int64_t, int64_t>> positionRange() const;

  bool operator==(const View &) const = default;

  SmallVector<Axis, 8> axes;
  int64_t offset = 0;
};

/// Views, outermost first. Each addresses the next in row-major order, and the
/// last addresses the data.
using ViewStack = SmallVector<View, 2>;

/// One view that equals `outer` on top of `inner`, if one is found.
std::optional<View> mergeViews(const View &outer, const View &inner);

/// `outer` on top of `inner`, with neighbours merged wherever they can be.
ViewStack composeViews(ArrayRef<View> outer, ArrayRef<View> inner);

/// As `composeViews`, in place.
void appendViews(ViewStack &outer, ArrayRef<View> inner);

/// Whether `views` show a tensor of `shape` as it is.
bool isIdentity(ArrayRef<View> views, ArrayRef<int64_t> shape);

bool isMasked(ArrayRef<View> views);

/// Given `views` of the result of reducing `axes` of a tensor of `shape`,
/// returns views of that tensor whose trailing axes are the reduced ones.
ViewStack viewsBeforeReduce(ArrayRef<View> views, ArrayRef<int64_t> shape,
                            ArrayRef<int64_t> axes);

} // namespace mlir::uop

#endif // REWRITEBENCH_DIALECT_VIEW_H
