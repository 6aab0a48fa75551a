//===- Unfolding.cpp ------------------------------------------------------===//
//
// The gradient of sliding windows. Reversing their movement ops one by one
// would sum over every spare copy that they make, and would store a
// convolution's gradient for each element of each window. So the ops are read
// as one view, in which a coordinate h of the source is
//
//   h = offset + stride * position + dilation * k,
//
// and the gradient at h is the sum over the k that reach it. With a stride,
// only every stride-th k does: h is split into (row, phase), and k into
// (tap, phase), so that the sum runs over the taps alone.
//
//===----------------------------------------------------------------------===//

#include "Gradients.h"
#include "RewriteBench/Frontend/Indexing.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

static Shape withoutUnits(ArrayRef<int64_t> shape) {
  Shape extents(shape);
  llvm::erase(extents, 1);
  return extents;
}

/// `view` of `source`, if each of its axes runs forward along just one of the
/// source's, and no three along the same.
static std::optional<Unfolding> readWindows(const View &view, Value source) {
  if (auto reshape = source.getDefiningOp<ReshapeOp>();
      reshape && withoutUnits(shapeOf(reshape.getInput())) ==
                     withoutUnits(shapeOf(source)))
    source = reshape.getInput();
  ArrayRef<int64_t> shape = shapeOf(source);
  // Folding takes three axes for each, and a tensor has at most 128.
  if (3 * shape.size() + view.axes.size() > 128)
    return std::nullopt;
  Shape strides = rowMajorStrides(shape);
  Unfolding result{source, SmallVector<Unfolding::Axis>(shape.size())};
  for (auto [index, own] : llvm::enumerate(view.axes)) {
    if (own.extent == 1)
      continue;
    if (own.stride == 0) {
      result.repeats.push_back(int64_t(index));
      continue;
    }
    const int64_t *along = llvm::find_if(
        strides, [step = own.stride](int64_t each) { return each <= step; });
    if (along == strides.end() || own.stride % *along != 0)
      return std::nullopt;
    Unfolding::Axis &axis = result.axes[along - strides.begin()];
    if (axis.window.axis)
      return std::nullopt;
    (axis.position.axis ? axis.window : axis.position) = {
        int64_t(index), own.extent, own.stride / *along};
  }

  for (auto [axis, extent, stride] :
       llvm::zip_equal(result.axes, shape, strides)) {
    Unfolding::Run &position = axis.position, &window = axis.window;
    axis.offset = view.offset / stride % extent;
    if (axis.offset + position.step * (position.extent - 1) +
            window.step * (window.extent - 1) >=
        extent)
      return std::nullopt;
    // The two runs are interchangeable, so take as the window the one that is
    // cheaper to sum over.
    if (axis.overlaps() &&
        (window.step > position.step * (position.extent - 1) ||
         window.extent > position.extent))
      std::swap(position, window);
  }
  if (auto pad = source.getDefiningOp<PadOp>()) {
    result.source = pad.getInput();
    for (auto [axis, before] : llvm::zip_equal(result.axes, pad.getOffsets()))
      axis.offset -= before;
  }
  return result;
}

std::optional<Unfolding> Unfolding::endingIn(MovementOp last) {
  // A convolution has 14 ops above its padding.
  constexpr int longestChain = 24;
  ViewStack views{View::contiguous(shapeOf(last->getResult(0)))};
  bool isCut = false;
  MovementOp op = last;
  for (int count = 0; op && count < longestChain; ++count) {
    appendViews(views, op.asViews());
    if (views.size() > 1 || isMasked(views))
      break;
    if (isCut && isa<ExpandOp>(op))
      return readWindows(views.front(), op->getOperand(0));
    isCut |= isa<ShrinkOp>(op);
    op = op->getOperand(0).getDefiningOp<MovementOp>();
  }
  return std::nullopt;
}

static Tensor reorder(const Tensor &x, ArrayRef<int64_t> order) {
  auto moved =
      llvm::filter_to_vector(order, [&](int64_t at) { return x.dim(at) > 1; });
  if (!llvm::is_sorted(moved))
    return x.permute(order);
  return x.reshape(
      llvm::map_to_vector(order, [&](int64_t at) { return x.dim(at); }));
}

/// Moves `axis` on by `before`, and pads or crops it to `extent`.
static Tensor shiftAxis(const Tensor &x, int64_t axis, int64_t before,
                        int64_t extent) {
  Shape zeros(x.rank(), 0);
  return padOrCrop(x, replaceAxis(zeros, axis, before),
                   replaceAxis(zeros, axis, extent - before - x.dim(axis)));
}

/// Joins `axis` and the next, which is first padded or cropped to `pitch`.
static Tensor joinRows(const Tensor &x, int64_t axis, int64_t pitch) {
  Shape shape = replaceAxis(x.shape(), axis + 1, {});
  shape[axis] *= pitch;
  return shiftAxis(x, axis + 1, 0, pitch).reshape(shape);
}

/// Puts `step - 1` zeros after each element of `axis`.
static Tensor spreadAxis(const Tensor &x, int64_t axis, int64_t step) {
  if (step == 1)
    return x;
  return joinRows(x.reshape(replaceAxis(x.shape(), axis, {x.dim(axis), 1})),
                  axis, step);
}

namespace {
/// How an axis whose windows overlap is summed. Its three axes in a factor are
/// (tap, position, phase), and become (tap, row, phase).
struct Overlap {
  Overlap(const Unfolding::Axis &axis, int64_t extent)
      : spread(axis.window.step > 1 ? axis.position.step : 1),
        phases(axis.position.step / spread), dilation(axis.window.step),
        firstPhase(llvm::mod(axis.offset, phases)),
        taps(llvm::divideCeilSigned(firstPhase + axis.window.extent, phases)),
        rows(llvm::divideCeilSigned(extent, phases)),
        firstRow(llvm::divideFloorSigned(axis.offset, phases)) {}

  /// Splits the window, which is at `at + 2`, and pads the positions.
  Tensor pad(Tensor x, int64_t at) const {
    if (x.dim(at + 2) > 1) {
      Shape split = x.shape();
      split[at] = split[at + 1];
      split[at + 1] = taps;
      split[at + 2] = phases;
      x = shiftAxis(x, at + 2, firstPhase, taps * phases).reshape(split);
      Shape order = axisRange(0, x.rank());
      std::swap(order[at], order[at + 1]);
      x = reorder(x, order).flip(at);
    }
    if (x.dim(at + 1) == 1)
      return x;
    return shiftAxis(spreadAxis(x, at + 1, spread), at + 1, firstRow + reach(),
                     rows + reach());
  }

  /// Has each tap start `dilation` positions later than the one before it.
  Tensor slide(const Tensor &x, int64_t at) const {
    int64_t length = x.dim(at + 1), pitch = length + dilation;
    if (length == 1)
      return x;
    Tensor flat =
        joinRows(x.expand(replaceAxis(x.shape(), at, taps)), at, length);
    return shiftAxis(shiftAxis(flat, at, 0, taps * pitch)
                         .reshape(replaceAxis(flat.shape(), at, {taps, pitch})),
                     at + 1, 0, rows);
  }

  int64_t reach() const { return dilation * (taps - 1); }

  /// Dilated windows cannot be split into phases, so their stride is undone by
  /// inserting zeros.
  int64_t spread;
  int64_t phases, dilation, firstPhase, taps, rows, firstRow;
};
} // namespace

/// `x`, of the result's rank, with (1, position, window) for each axis of the
/// source, and then the repeats.
static Tensor groupBySourceAxis(const Unfolding &unfolding, const Tensor &x) {
  Shape order, shape;
  auto add = [&](std::optional<int64_t> axis) {
    shape.push_back(axis ? x.dim(*axis) : 1);
    if (axis)
      order.push_back(*axis);
  };
  for (const Unfolding::Axis &axis : unfolding.axes) {
    add(std::nullopt);
    add(axis.position.axis);
    add(axis.window.axis);
  }
  llvm::for_each(unfolding.repeats, add);
  for (int64_t axis : llvm::seq(x.rank()))
    if (!llvm::is_contained(order, axis))
      order.push_back(axis);
  return reorder(x, order).reshape(shape);
}

/// Takes the broadcasts off the factors, so that padding an axis touches only
/// those that vary along it. Each axis stays whole in at least one.
static void dropBroadcasts(Factors &factors) {
  Shape whole = factors.tensors.front().shape();
  for (Tensor &factor : factors.tensors)
    factor = beforeExpand(factor);
  Shape first = factors.tensors.front().shape();
  for (auto [extent, other, wanted] :
       llvm::zip_equal(first, factors.tensors.back().shape(), whole))
    if (other == 1)
      extent = wanted;
  factors.tensors.front() = factors.tensors.front().expand(first);
}

Tensor Unfolding::fold(Factors gradient) const {
  ArrayRef<int64_t> shape = shapeOf(source);
  auto rank = int64_t(shape.size());
  SmallVector<std::pair<int64_t, Overlap>> overlaps;
  // Phases come first, which leaves neighbouring rows side by side.
  Shape phases, kept, summed = axisRange(0, int64_t(repeats.size())), unused;
  for (int64_t &axis : summed)
    axis += 3 * rank;
  for (int64_t axis : llvm::seq(rank)) {
    bool isSummed = axes[axis].overlaps();
    if (isSummed)
      overlaps.emplace_back(3 * axis, Overlap(axes[axis], shape[axis]));
    (isSummed ? summed : unused).push_back(3 * axis);
    kept.push_back(3 * axis + 1);
    bool hasInner = isSummed ? overlaps.back().second.phases > 1
                             : axes[axis].window.extent > 1;
    Shape &inner = isSummed ? phases : kept;
    (hasInner ? inner : unused).push_back(3 * axis + 2);
  }
  kept.insert(kept.begin(), phases.begin(), phases.end());
  auto order = llvm::to_vector(llvm::concat<int64_t>(kept, summed, unused));

  dropBroadcasts(gradient);
  for (Tensor &factor : gradient.tensors) {
    factor = groupBySourceAxis(*this, factor);
    // Pad all axes before sliding any, so that the pads merge into one view,
    // and the slides into another.
    for (const auto &[at, overlap] : overlaps)
      factor = overlap.pad(factor, at);
    for (const auto &[at, overlap] : overlaps)
      factor = overlap.slide(factor, at);
    factor = reorder(factor, order);
    factor =
        factor.reshape(shapeOf(factor.getValue()).drop_back(unused.size()));
  }
  Tensor total = gradient.multiply();
  if (!summed.empty())
    total = total.sum(axisRange(int64_t(kept.size()), total.rank()));

  // Each axis of the source is now a pair of axes, which do not overlap.
  Shape back = axisRange(0, total.rank()), pairs(2 * rank, 1);
  llvm::sort(back, [&](int64_t a, int64_t b) { return kept[a] < kept[b]; });
  for (auto [at, extent] : llvm::zip_equal(kept, total.shape()))
    pairs[at - at / 3 - 1] = extent;
  total = reorder(total, back).reshape(pairs);
  for (auto [at, axis] : llvm::enumerate(axes)) {
    auto outer = int64_t(at);
    if (axis.overlaps())
      total = joinRows(total, outer, total.dim(outer + 1));
    else
      total = joinRows(spreadAxis(total, outer + 1, axis.window.step), outer,
                       axis.position.step);
    total =
        shiftAxis(total, outer, axis.overlaps() ? 0 : axis.offset, shape[at]);
  }
  return total;
}
