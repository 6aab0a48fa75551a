#include "RewriteBench/Frontend/Indexing.h"

using namespace mlir;
using namespace mlir::bench;

Shape bench::replaceAxis(Shape shape, int64_t axis, ArrayRef<int64_t> extents) {
  shape.insert(shape.erase(shape.begin() + axis), extents.begin(),
               extents.end());
  return shape;
}

Shape bench::axisRange(int64_t first, int64_t end) {
  return llvm::to_vector<8>(llvm::seq(first, end));
}

Tensor bench::alongAxis(const Tensor &x, int64_t axis, int64_t rank) {
  return x.reshape(replaceAxis(Shape(rank, 1), axis, x.elements()));
}

Tensor bench::coordinates(const Tensor &x, int64_t axis) {
  return alongAxis(x.iota(x.dim(axis)), axis, x.rank()).expand(x.shape());
}

Tensor bench::moveAxis(const Tensor &x, int64_t from, int64_t to) {
  if (from == to)
    return x;
  Shape order = replaceAxis(axisRange(0, x.rank()), from, {});
  order.insert(order.begin() + to, from);
  return x.permute(order);
}

static Tensor narrow(const Tensor &x, int64_t axis, int64_t start,
                     int64_t count) {
  return x.shrink(replaceAxis(Shape(x.rank(), 0), axis, start),
                  replaceAxis(x.shape(), axis, count));
}

Tensor bench::slice(const Tensor &x, int64_t axis, int64_t start, int64_t count,
                    int64_t step) {
  if (step == 1 || count <= 1)
    return narrow(x, axis, count == 0 ? 0 : start, count);
  if (step < 0)
    return slice(x.flip(axis), axis, x.dim(axis) - 1 - start, count, -step);
  // Cut the axis into rows of one step, and keep one column. Only if whole rows
  // do not fit is there padding, which that column never reaches.
  int64_t missing = std::max<int64_t>(count * step - x.dim(axis), 0);
  Tensor roomy =
      x.pad(Shape(x.rank(), 0), replaceAxis(Shape(x.rank(), 0), axis, missing));
  int64_t first = std::min(start, roomy.dim(axis) - count * step);
  Tensor rows = narrow(roomy, axis, first, count * step)
                    .reshape(replaceAxis(x.shape(), axis, {count, step}));
  return narrow(rows, axis + 1, start - first, 1)
      .reshape(replaceAxis(x.shape(), axis, count));
}

Tensor bench::padOrCrop(const Tensor &x, ArrayRef<int64_t> before,
                        ArrayRef<int64_t> after) {
  Shape low, high, offsets, shape;
  for (auto [extent, first, last] : llvm::zip_equal(x.shape(), before, after)) {
    low.push_back(std::max<int64_t>(first, 0));
    high.push_back(std::max<int64_t>(last, 0));
    offsets.push_back(low.back() - first);
    shape.push_back(extent + first + last);
  }
  return x.pad(low, high).shrink(offsets, shape);
}

// Selecting keeps the sign of a zero, which adding padded parts would lose.
static Tensor selectAmong(ArrayRef<Tensor> parts, int64_t axis) {
  int64_t total = 0, start = 0;
  for (const Tensor &part : parts)
    total += part.dim(axis);
  std::optional<Tensor> result;
  for (const Tensor &part : parts) {
    Shape zeros(part.rank(), 0), before = replaceAxis(zeros, axis, start);
    start += part.dim(axis);
    Shape after = replaceAxis(zeros, axis, total - start);
    Tensor placed = part.pad(before, after);
    result = result ? part.allTrue().pad(before, after).select(placed, *result)
                    : placed;
  }
  return *result;
}

// Each element of a concat tests every part, so many parts are joined as a
// tree. Its root has nearly the most inputs that a kernel may have, so that the
// scheduler does not fuse the levels back into one.
Tensor bench::concat(ArrayRef<Tensor> parts, int64_t axis) {
  constexpr size_t widest = 56;
  if (parts.size() <= widest)
    return selectAmong(parts, axis);
  SmallVector<Tensor> joined;
  for (size_t index = 0; index < widest; ++index) {
    size_t first = index * parts.size() / widest,
           end = (index + 1) * parts.size() / widest;
    joined.push_back(concat(parts.slice(first, end - first), axis));
  }
  return selectAmong(joined, axis);
}

Tensor bench::wrapNegative(const Tensor &indices, int64_t extent) {
  Tensor wide = indices.cast(DType::I64);
  return (wide < 0).select(wide + double(extent), wide);
}

/// Gathers from `x` at `others`, a position, plus `indices` along `axis`.
static Tensor gatherAlong(const Tensor &x, int64_t axis, const Tensor &indices,
                          const std::optional<Tensor> &others) {
  Tensor index = wrapNegative(indices, x.dim(axis));
  Tensor position = index * double(uop::rowMajorStrides(x.shape())[axis]);
  if (others)
    position = position + *others;
  return x.gather(((index > -1) & (index < double(x.dim(axis))))
                      .select(position, position.full(-1)));
}

Tensor bench::take(const Tensor &x, int64_t axis, const Tensor &indices) {
  if (x.dim(axis) == 0)
    return x.reshape(0).gather(
        x.iota(replaceAxis(x.shape(), axis, indices.shape())));
  // Expanding before any arithmetic keeps all of it in one kernel.
  Shape shape = replaceAxis(x.shape(), axis, indices.shape());
  Tensor spread =
      indices.reshape(replaceAxis(Shape(x.rank(), 1), axis, indices.shape()))
          .expand(shape);
  if (x.rank() == 1)
    return gatherAlong(x, axis, spread, std::nullopt);
  Tensor starts =
      narrow(x.iota(x.shape()), axis, 0, 1)
          .reshape(replaceAxis(x.shape(), axis, Shape(indices.rank(), 1)));
  return gatherAlong(x, axis, spread, starts);
}

Tensor bench::take(const Tensor &x, int64_t axis, ArrayRef<int64_t> indices,
                   ArrayRef<int64_t> shape) {
  return take(x, axis,
              x.constant({{DType::I64, llvm::to_vector<4>(shape)},
                          reinterpret_cast<const char *>(indices.data())}));
}

Tensor bench::takeAlongAxis(const Tensor &x, int64_t axis,
                            const Tensor &indices) {
  return gatherAlong(
      x, axis, indices,
      x.iota(x.shape()).shrink(Shape(x.rank(), 0),
                               replaceAxis(indices.shape(), axis, 1)));
}
