#include "RewriteBench/Dialect/View.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::uop;

using Numbers = SmallVector<int64_t, 8>;

Numbers uop::rowMajorStrides(ArrayRef<int64_t> shape) {
  Numbers strides(shape.size(), 1);
  for (size_t i = shape.size(); i-- > 1;)
    strides[i - 1] = strides[i] * shape[i];
  return strides;
}

View View::contiguous(ArrayRef<int64_t> shape) {
  View view;
  for (auto [extent, stride] : llvm::zip_equal(shape, rowMajorStrides(shape)))
    view.axes.push_back({extent, extent == 1 ? 0 : stride, 0, extent});
  return view;
}

Numbers View::shape() const {
  return Numbers(
      llvm::map_range(axes, [](const Axis &axis) { return axis.extent; }));
}

int64_t View::elements() const { return llvm::product_of(shape()); }

bool View::isMasked() const {
  return llvm::any_of(axes, [](const Axis &axis) { return axis.isMasked(); });
}

bool View::isEmpty() const {
  return llvm::any_of(axes,
                      [](const Axis &axis) { return axis.low >= axis.high; });
}

bool View::isContiguous() const {
  int64_t expected = 1;
  for (const Axis &axis : llvm::reverse(axes)) {
    if (axis.isMasked() || (axis.extent > 1 && axis.stride != expected))
      return false;
    expected *= axis.extent;
  }
  return offset == 0;
}

std::optional<std::pair<int64_t, int64_t>> View::positionRange() const {
  int64_t least = offset, greatest = offset;
  for (const Axis &axis : axes) {
    int64_t first = 0, last = 0;
    if (llvm::MulOverflow(axis.low, axis.stride, first) ||
        llvm::MulOverflow(axis.high - 1, axis.stride, last) ||
        llvm::AddOverflow(least, std::min(first, last), least) ||
        llvm::AddOverflow(greatest, std::max(first, last), greatest))
      return std::nullopt;
  }
  return std::pair(least, greatest);
}

bool uop::isMasked(ArrayRef<View> views) {
  return llvm::any_of(views, [](const View &view) { return view.isMasked(); });
}

//===----------------------------------------------------------------------===//
// Merging
//===----------------------------------------------------------------------===//

/// The view of the same shape that holds no data. Null for rank 0, which has no
/// mask.
static std::optional<View> emptyLike(View view) {
  if (view.axes.empty())
    return std::nullopt;
  for (View::Axis &axis : view.axes)
    axis = {axis.extent, 0, 0, 0};
  view.offset = 0;
  return view;
}

/// The same sequence of elements in as few axes as possible.
static View coalesce(const View &view) {
  View result{{}, view.offset};
  for (const View::Axis &axis : view.axes) {
    if (axis.extent == 1)
      continue;
    if (result.axes.empty() || axis.isMasked() ||
        result.axes.back().stride != axis.stride * axis.extent) {
      result.axes.push_back(axis);
      continue;
    }
    View::Axis &last = result.axes.back();
    last = {last.extent * axis.extent, axis.stride, last.low * axis.extent,
            last.high * axis.extent};
  }
  return result;
}

/// Narrows the mask of `box` to exactly the points whose position is in
/// [low, high). Fails if those points are not a box.
static bool narrowTo(View &box, int64_t low, int64_t high) {
  for (bool changed = true; changed;) {
    changed = false;
    for (View::Axis &axis : box.axes) {
      if (axis.stride == 0)
        continue;
      auto [least, greatest] = *box.positionRange();
      int64_t first = axis.low * axis.stride;
      int64_t last = (axis.high - 1) * axis.stride;
      // Whatever the other axes add, this one must add a value in [from, to].
      int64_t from = low - (greatest - std::max(first, last));
      int64_t to = high - 1 - (least - std::min(first, last));
      if (axis.stride < 0)
        std::swap(from, to);
      View::Axis before = axis;
      axis.low = std::max(axis.low, llvm::divideCeilSigned(from, axis.stride));
      axis.high =
          std::min(axis.high, llvm::divideFloorSigned(to, axis.stride) + 1);
      if (axis.low >= axis.high)
        return true;
      changed |= axis != before;
    }
  }
  auto [least, greatest] = *box.positionRange();
  return least >= low && greatest < high;
}

// Each coordinate of `inner` is a digit of the position that `outer` yields.
// Guess each digit as an affine function of the outer coordinates, from one
// step along each axis. If every guess stays within its digit's range there is
// no carry, and since digits are unique the guesses are right everywhere.
std::optional<View> uop::mergeViews(const View &outer, const View &inner) {
  if (inner.isContiguous())
    return outer;
  if (outer.isEmpty() || inner.isEmpty())
    return emptyLike(outer);

  int64_t origin = outer.offset;
  for (const View::Axis &axis : outer.axes)
    origin += axis.low * axis.stride;

  View digits = coalesce(inner);
  View merged{outer.axes, digits.offset};
  for (View::Axis &axis : merged.axes)
    axis.stride = 0;

  int64_t weight = 1;
  for (const View::Axis &place : llvm::reverse(digits.axes)) {
    auto digitOf = [&](int64_t position) {
      return position / weight % place.extent;
    };
    View digit{outer.axes, digitOf(origin)};
    int64_t atOrigin = digit.offset;
    for (View::Axis &axis : digit.axes) {
      bool moves = axis.high - axis.low > 1;
      axis.stride = moves ? digitOf(origin + axis.stride) - atOrigin : 0;
      digit.offset -= axis.low * axis.stride;
    }
    auto range = digit.positionRange();
    if (!range || range->first < 0 || range->second >= place.extent)
      return std::nullopt;
    if (range->second < place.low || range->first >= place.high)
      return emptyLike(outer);
    if (place.isMasked() && !narrowTo(digit, place.low, place.high))
      return std::nullopt;

    merged.offset += digit.offset * place.stride;
    for (auto [axis, part] : llvm::zip_equal(merged.axes, digit.axes)) {
      axis.stride += part.stride * place.stride;
      axis.low = std::max(axis.low, part.low);
      axis.high = std::min(axis.high, part.high);
    }
    weight *= place.extent;
  }
  return merged.isEmpty() ? emptyLike(outer) : merged;
}

void uop::appendViews(ViewStack &outer, ArrayRef<View> inner) {
  for (const View &view : inner) {
    if (!outer.empty() && view.isContiguous())
      continue;
    outer.push_back(view);
    while (outer.size() > 1) {
      std::optional<View> merged = mergeViews(outer.end()[-2], outer.back());
      if (!merged)
        break;
      outer.pop_back();
      outer.back() = std::move(*merged);
    }
  }
}

ViewStack uop::composeViews(ArrayRef<View> outer, ArrayRef<View> inner) {
  ViewStack stack(outer);
  appendViews(stack, inner);
  return stack;
}

bool uop::isIdentity(ArrayRef<View> views, ArrayRef<int64_t> shape) {
  return views.size() == 1 && views.front().isContiguous() &&
         llvm::equal(views.front().axes, shape,
                     [](const View::Axis &axis, int64_t extent) {
                       return axis.extent == extent;
                     });
}

ViewStack uop::viewsBeforeReduce(ArrayRef<View> views, ArrayRef<int64_t> shape,
                                 ArrayRef<int64_t> axes) {
  View input = View::contiguous(shape);
  View reducedLast;
  for (auto [index, axis] : llvm::enumerate(input.axes))
    if (!llvm::is_contained(axes, int64_t(index)))
      reducedLast.axes.push_back(axis);
  Numbers reducedShape;
  for (int64_t axis : axes) {
    reducedLast.axes.push_back(input.axes[axis]);
    reducedShape.push_back(shape[axis]);
  }

  // Every element of the result now stands for a run of `terms` elements.
  View run = View::contiguous(reducedShape);
  int64_t terms = run.elements();
  ViewStack widened(views);
  for (View &view : widened) {
    view.offset *= terms;
    for (View::Axis &axis : view.axes)
      axis.stride *= terms;
    view.axes.append(run.axes);
  }
  return composeViews(widened, reducedLast);
}
