#include "RewriteBench/Frontend/Windows.h"

#include "RewriteBench/Frontend/Functions.h"
#include "RewriteBench/Frontend/Indexing.h"

using namespace mlir;
using namespace mlir::bench;

static Shape join(std::initializer_list<ArrayRef<int64_t>> parts) {
  Shape shape;
  for (ArrayRef<int64_t> part : parts)
    llvm::append_range(shape, part);
  return shape;
}

Tensor bench::padSpatially(const Tensor &x, ArrayRef<Slide> slides) {
  Shape before{0, 0}, after{0, 0};
  for (const Slide &slide : slides) {
    before.push_back(slide.before);
    after.push_back(slide.after);
  }
  return padOrCrop(x, before, after);
}

// Repeating an axis of extent h, and cutting the result into rows of h + d,
// makes each row start d elements later than the row above it.
Tensor bench::slidingWindows(const Tensor &x, ArrayRef<Slide> slides) {
  Tensor t = padSpatially(x, slides);
  std::array<Shape, 9> steps;
  steps.fill({t.dim(0), t.dim(1)});
  Shape positions, window;
  for (auto [axis, slide] : llvm::enumerate(slides)) {
    int64_t h = t.dim(2 + axis), k = slide.size, s = slide.stride;
    int64_t rows = (h - slide.span()) / s + 1;
    // The last stride may reach past the image, so each row has spare copies.
    int64_t pitch = llvm::divideCeilSigned(rows * s, h) * h + slide.dilation;
    int64_t copies = llvm::divideCeilSigned(k * pitch, h);
    std::array<Shape, 9> own{{{1, h},
                              {copies, h},
                              {copies * h},
                              {k * pitch},
                              {k, pitch},
                              {k, rows * s},
                              {k, rows, s},
                              {k, rows, 1},
                              {k, rows}}};
    for (auto [shape, extents] : llvm::zip_equal(steps, own))
      shape.append(extents);
    window.push_back(2 + 2 * int64_t(axis));
    positions.push_back(window.back() + 1);
  }
  t = t.reshape(steps[0]).expand(steps[1]).reshape(steps[2]);
  for (size_t step = 3; step < steps.size(); step += 2)
    t = t.shrink(Shape(steps[step].size(), 0), steps[step])
            .reshape(steps[step + 1]);
  return t.permute(join({{0, 1}, positions, window}));
}

Tensor bench::convolve(const Tensor &x, const Tensor &weight,
                       ArrayRef<Slide> slides, int64_t groups) {
  auto rank = int64_t(slides.size());
  Tensor patches = slidingWindows(x, slides);
  Shape shape = patches.shape();
  ArrayRef<int64_t> positions = ArrayRef(shape).slice(2, rank);
  Shape terms = join({x.dim(1) / groups, ArrayRef(shape).take_back(rank)});
  Shape group(groups > 1 ? 1 : 0, groups);
  auto channel = int64_t(1 + group.size());
  patches =
      moveAxis(patches.reshape(replaceAxis(shape, 1, join({group, terms[0]}))),
               channel, channel + rank);
  patches = patches.reshape(join({x.dim(0), group, 1, positions, terms}));
  Tensor products =
      patches * weight.reshape(join(
                    {group, weight.dim(0) / groups, Shape(rank, 1), terms}));
  return products.sum(axisRange(products.rank() - rank - 1, products.rank()))
      .reshape(join({{x.dim(0), weight.dim(0)}, positions}));
}

// Spread the input out by the stride, and slide the mirrored window over it.
Tensor bench::convolveTransposed(const Tensor &x, const Tensor &weight,
                                 ArrayRef<Slide> slides, int64_t groups) {
  Shape split{x.dim(0), x.dim(1)}, spread = split, gaps{0, 0};
  SmallVector<Slide> plain;
  for (auto [axis, slide] : llvm::enumerate(slides)) {
    split.append({x.dim(2 + axis), 1});
    gaps.append({0, slide.stride - 1});
    spread.push_back(x.dim(2 + axis) * slide.stride);
    plain.push_back({slide.size, 1, slide.dilation,
                     slide.span() - 1 - slide.before,
                     slide.span() - slide.stride - slide.after});
  }
  Tensor input =
      x.reshape(split).pad(Shape(split.size(), 0), gaps).reshape(spread);
  Shape shape = weight.shape();
  Tensor mirrored =
      moveAxis(weight.flip(axisRange(2, weight.rank()))
                   .reshape(replaceAxis(shape, 0, {groups, shape[0] / groups})),
               2, 1);
  mirrored = mirrored.reshape(join(
      {{groups * shape[1], shape[0] / groups}, ArrayRef(shape).drop_front(2)}));
  return convolve(input, mirrored, plain, groups);
}

Tensor bench::maxOverWindows(const Tensor &x, ArrayRef<Slide> slides) {
  Tensor values = slidingWindows(x, slides);
  if (llvm::any_of(slides, [](const Slide &slide) {
        return slide.before > 0 || slide.after > 0;
      })) {
    Tensor inside = slidingWindows(x.allTrue(), slides);
    values = inside.select(values, lowestLike(values));
  }
  return values.reduce(uop::ReduceKind::Max,
                       axisRange(x.rank(), values.rank()));
}

Tensor bench::sumOverWindows(const Tensor &x, ArrayRef<Slide> slides) {
  Tensor values = slidingWindows(x, slides);
  return values.sum(axisRange(x.rank(), values.rank()));
}
