#include "Panels.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::bench;

static Value emitVector(KernelBuilder &b, Point point, Value operand,
                        int64_t lanes) {
  return b.broadcastLike(point.emit(operand),
                         b.constant(VectorType::get(lanes, b.getF32Type()), 0));
}

Point Packer::atColumns(const Point &origin, Value column) const {
  if (c.n.size() < lanes)
    return origin.at(c.n, b.consecutive(column, lanes));
  return origin.along(c.n, b.min(column, c.n.size() - lanes), lanes);
}

void Packer::packLine(const Point &point, Value operand, Terms terms,
                      Place to) {
  Value whole = b.div(terms.count, lanes);
  if (c.k.size() >= lanes)
    b.loop(whole, [&](Value vector) {
      Value k = b.mul(vector, lanes);
      Point inner = point.along(c.k, b.add(terms.first, k), lanes);
      b.storeAligned(emitVector(b, inner, operand, lanes), to.buffer,
                     b.add(to.start, k));
    });
  if (c.k.size() % lanes != 0)
    b.loop(b.min(b.rem(terms.count, lanes), 1), [&](Value) {
      Value k = b.mul(whole, lanes);
      Point inner = point.at(c.k, b.consecutive(b.add(terms.first, k), lanes));
      b.storeAligned(emitVector(b, inner, operand, lanes), to.buffer,
                     b.add(to.start, k));
    });
}

void Packer::packRows(const Point &origin, Value firstRow, Terms terms,
                      Place to) {
  b.loop(b.index(rows), [&](Value line) {
    packLine(origin.at(c.m, b.add(firstRow, line)), c.a, terms,
             {to.buffer, b.mulAdd(line, pitch(), to.start)});
  });
}

/// Interleaving the two halves of the list, log2(n) times, transposes n
/// vectors.
static SmallVector<Value> transpose(KernelBuilder &b,
                                    SmallVector<Value> vectors) {
  auto n = int64_t(vectors.size());
  for (int64_t round = 1; round < n; round *= 2) {
    SmallVector<Value> next;
    for (int64_t index = 0; index < n; ++index) {
      auto mask = llvm::map_to_vector(llvm::seq(n), [&](int64_t lane) {
        return lane % 2 * n + lane / 2 + index % 2 * (n / 2);
      });
      next.push_back(vector::ShuffleOp::create(
          b, vectors[index / 2], vectors[index / 2 + n / 2], mask));
    }
    vectors = next;
  }
  return vectors;
}

void Packer::packPanelAlongK(const Point &origin, Value firstColumn,
                             Terms terms, Place to, Value lines) {
  b.loop(b.index(columns / lanes), [&](Value group) {
    Value column = b.mul(group, lanes), first = b.add(firstColumn, column);
    if (c.n.size() >= lanes)
      first = b.min(first, c.n.size() - lanes);
    b.loop(b.index(lanes), [&](Value line) {
      packLine(origin.at(c.n, b.add(first, line)), c.b, terms,
               {lines, b.mul(line, pitch())});
    });
    b.loop(b.div(b.add(terms.count, lanes - 1), lanes), [&](Value square) {
      Value k = b.mul(square, lanes),
            corner = b.mulAdd(k, columns, b.add(to.start, column));
      auto read = llvm::map_to_vector(llvm::seq(lanes), [&](int64_t line) {
        return b.loadAligned(lines, b.add(k, line * pitch()), lanes);
      });
      for (auto [row, vector] :
           llvm::enumerate(transpose(b, {read.begin(), read.end()})))
        b.storeAligned(vector, to.buffer,
                       b.add(corner, int64_t(row) * columns));
    });
  });
}

// The inner loop is over the first range of K. In a convolution that is the
// channel, on which neither the gates nor the lanes' layout depend.
void Packer::packPanel(const Point &origin, Value firstColumn, Terms terms,
                       Place to, Value lines) {
  if (bAlongK)
    return packPanelAlongK(origin, firstColumn, terms, to, lines);
  RangeSet window{SmallVector<uop::RangeOp>(llvm::drop_begin(c.k.ranges))};
  int64_t period = window.size();
  b.loop(b.index(columns / lanes), [&](Value vector) {
    Value column = b.mul(vector, lanes);
    Point inColumns = atColumns(origin, b.add(firstColumn, column));
    b.loop(b.min(terms.count, period), [&](Value offset) {
      Value k = b.add(terms.first, offset), channel = b.div(k, period),
            start = b.mulAdd(offset, columns, b.add(to.start, column)),
            left = b.add(terms.count, b.mul(offset, -1));
      Point point = inColumns.at(window, b.rem(k, period));
      b.loop(b.div(b.add(left, period - 1), period), [&](Value step) {
        Point inner =
            point.with(uop::RangeOp(c.k.ranges.front()), b.add(channel, step));
        b.storeAligned(
            emitVector(b, inner, c.b, lanes), to.buffer,
            b.mulAdd(step, std::min(period, chunk) * columns, start));
      });
    });
  });
}

// The middle of a window has nearly the same cache lines as the rest.
void Packer::prefetchPanel(const Point &origin, ArrayRef<uop::LoadAtOp> loads,
                           Value firstColumn, Value firstTerm, Value turn,
                           int64_t turns) {
  RangeSet window{SmallVector<uop::RangeOp>(llvm::drop_begin(c.k.ranges))};
  int64_t period = window.size(),
          share = llvm::divideCeilSigned(std::min(chunk, c.k.size()),
                                         period * turns);
  if (bAlongK || loads.empty() || share > 16)
    return;
  uop::RangeOp channel = c.k.ranges.front();
  Value first = b.mulAdd(turn, share, b.div(firstTerm, period));
  for (int64_t column = 0; column < columns; column += floatsPerCacheLine) {
    Point point = atColumns(origin, b.add(firstColumn, column))
                      .at(window, b.index(period / 2));
    b.loop(b.index(share), [&](Value step) {
      Point inner = point.with(
          channel, b.min(b.add(first, step), int64_t(channel.getExtent()) - 1));
      for (uop::LoadAtOp load : loads)
        inner.prefetch(load);
    });
  }
}
