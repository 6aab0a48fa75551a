#include "RewriteBench/Dialect/View.h"
#include "Helpers/Helpers.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

using Positions = std::vector<int64_t>;

/// Where each element lies in the data, or -1 for padding, by the definition.
static Positions positionsOf(ArrayRef<View> views) {
  Positions positions(views.front().elements());
  std::iota(positions.begin(), positions.end(), 0);
  for (int64_t &position : positions) {
    for (const View &view : views) {
      int64_t rest = position;
      bool valid = position >= 0;
      position = view.offset;
      for (const View::Axis &axis : llvm::reverse(view.axes)) {
        int64_t coordinate = rest % axis.extent;
        rest /= axis.extent;
        valid &= axis.low <= coordinate && coordinate < axis.high;
        position += coordinate * axis.stride;
      }
      if (!valid)
        position = -1;
    }
  }
  return positions;
}

/// A view of `elements` elements: a reshape, then moves of each kind.
static View randomView(Chooser &random, int64_t elements) {
  SmallVector<int64_t> shape(random.between(1, 4), 1);
  for (int64_t factor = 2; elements > 1; ++factor)
    for (; elements % factor == 0; elements /= factor)
      shape[random.between(0, int64_t(shape.size()) - 1)] *= factor;
  View view = View::contiguous(shape);
  for (View::Axis &axis : view.axes) {
    if (axis.extent == 1 && random.oneIn(2))
      axis.extent = axis.high = 2;
    if (random.oneIn(6)) {
      view.offset += (axis.extent - 1) * axis.stride;
      axis.stride = -axis.stride;
    }
    if (random.oneIn(4)) {
      int64_t skip = random.between(0, axis.extent - 1);
      view.offset += skip * axis.stride;
      axis.extent = axis.high = random.between(1, axis.extent - skip);
    }
    if (random.oneIn(5)) {
      axis.low = random.between(0, 2);
      view.offset -= axis.low * axis.stride;
      axis.high += axis.low;
      axis.extent = axis.high + random.between(0, 2);
    }
  }
  if (random.oneIn(3))
    std::swap(view.axes.front(), view.axes.back());
  return view;
}

TEST(View, ComposingKeepsEveryElement) {
  Chooser random(1);
  int merged = 0, kept = 0;
  for (int trial = 0; trial < 20000; ++trial) {
    ViewStack stack{randomView(random, random.between(1, 48))};
    for (int64_t depth = random.between(1, 3); depth > 0; --depth)
      stack.insert(stack.begin(), randomView(random, stack.front().elements()));
    ViewStack composed = composeViews({}, stack);
    ASSERT_EQ(composed.front().shape(), stack.front().shape());
    ASSERT_EQ(positionsOf(composed), positionsOf(stack)) << "trial " << trial;
    ++(composed.size() == 1 ? merged : kept);
  }
  EXPECT_GT(merged, 4000);
  EXPECT_GT(kept, 4000);
}

TEST(View, PassingAReductionReadsTheSameTerms) {
  Chooser random(2);
  for (int trial = 0; trial < 2000; ++trial) {
    int64_t rows = random.between(1, 6), terms = random.between(1, 4),
            columns = random.between(1, 6);
    ViewStack views{randomView(random, rows * columns)};
    views.insert(views.begin(), randomView(random, views.front().elements()));
    Positions expected;
    for (int64_t result : positionsOf(views))
      for (int64_t k = 0; k < terms; ++k)
        expected.push_back(result < 0
                               ? -1
                               : (result / columns * terms + k) * columns +
                                     result % columns);
    ASSERT_EQ(positionsOf(viewsBeforeReduce(views, {rows, terms, columns}, 1)),
              expected)
        << "trial " << trial;
  }
}

TEST(View, AReshapedPadNeedNotBeABox) {
  View padded{{{2, 0, 1, 2}, {3, 1, 0, 2}}, 0};
  ViewStack stack = composeViews(View::contiguous({3, 2}), padded);
  EXPECT_EQ(stack.size(), 2U);
  EXPECT_EQ(positionsOf(stack), (Positions{-1, -1, -1, 0, 1, -1}));
}

TEST(View, CuttingOffThePaddingRestoresTheTensor) {
  View padded{{{4, 25, 2, 4}, {5, 5, 0, 5}, {5, 1, 0, 5}}, -50};
  ViewStack split = composeViews(View::contiguous({2, 2, 5, 5}), padded);
  ViewStack joined = composeViews(View::contiguous({4, 5, 5}), split);
  View cut = View::contiguous({2, 5, 5});
  cut.offset = 50;
  EXPECT_EQ(composeViews(cut, joined), ViewStack{View::contiguous({2, 5, 5})});
}

TEST(View, APadThatEndsWithinAnAxisDoesNotMerge) {
  View padded = View::contiguous({2, 1280, 32, 32});
  padded.axes[1].extent = 1920;
  EXPECT_FALSE(mergeViews(View::contiguous({2, 32, 240, 256}), padded));
}
