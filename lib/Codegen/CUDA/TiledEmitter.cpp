#include "TiledEmitter.h"

#include "../Arithmetic.h"
#include "../Strides.h"
#include "Ptx.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace mlir::bench;
using llvm::divideCeilSigned;

Point TiledGpuEmitter::beginTile(ArrayRef<int64_t> sharedFloats) {
  int64_t tilesM = divideCeilSigned(c.m.size(), stage.tileM),
          tilesN = divideCeilSigned(c.n.size(), stage.tileN);
  reservePartials();
  Point origin = begin("kernel", c.batch.size() * parts * tilesN * tilesM,
                       threads, sharedFloats);
  if (stage.tileM * stage.tileN / threads <= (threads > 128 ? 64 : 32))
    budgetRegisters(threads);
  Value position = block;
  // Blocks that run together share a tile of the larger operand, which is then
  // in L2.
  if (tilesN < tilesM)
    firstColumn = b.mul(b.takeDigit(position, tilesN), stage.tileN);
  firstRow = b.mul(b.takeDigit(position, tilesM), stage.tileM);
  if (tilesN >= tilesM)
    firstColumn = b.mul(b.takeDigit(position, tilesN), stage.tileN);
  part = b.takeDigit(position, parts);
  return origin.at(c.batch, position);
}

/// `value / divisor`, for a value below `bound`, as a multiplication and a
/// shift where those fit in 32 bits. LLVM would narrow such a division to 16
/// bits, and a GPU pays for that in masks.
static Value divideSmall(KernelBuilder &b, Value value, int64_t divisor,
                         int64_t bound) {
  for (int64_t shift = 0; shift < 32 && bound < 1 << 16; ++shift) {
    int64_t unit = int64_t(1) << shift,
            factor = divideCeilSigned(unit, divisor);
    if ((factor * divisor - unit) * bound < unit &&
        llvm::isInt<32>(factor * bound))
      return b.div(b.mul(value, factor), unit);
  }
  return b.div(value, divisor);
}

TiledGpuEmitter::Term TiledGpuEmitter::termAt(const Point &point, Value step,
                                              Value offset, int64_t length) {
  int64_t size = c.k.size();
  uop::RangeOp fastest = c.k.ranges.back();
  Value k = b.mul(b.mulAdd(part, steps, step), stage.tileK);
  // If a step stays within the fastest range, the other coordinates are the
  // same for all threads, and are computed once.
  bool isUniform = fastest.getExtent() % stage.tileK == 0;
  if (!isUniform)
    k = b.add(k, offset);
  Term term{point};
  if (parts * steps * stage.tileK > size) {
    term.isInside = b.less(k, size);
    k = b.min(k, size - (isUniform ? stage.tileK : length));
  }
  for (uop::RangeOp range : llvm::reverse(c.k.ranges)) {
    auto extent = int64_t(range.getExtent());
    Value coordinate = k;
    if (range != c.k.ranges.front()) {
      k = divideSmall(b, k, extent, size);
      coordinate = b.mulAdd(k, -extent, coordinate);
      size /= extent;
    }
    term.point = term.point.with(range, isUniform && range == fastest
                                            ? b.add(coordinate, offset)
                                            : coordinate);
  }
  return term;
}

// An address is a pointer that is computed before the loop, and an offset that
// changes with the step and is the same for many of a thread's elements. LLVM
// would not separate the two inside a product, as in (y + ky) * width.
Value TiledGpuEmitter::emitAddress(Point &point, uop::LoadAtOp load) {
  Factors fixed, moving;
  uop::Bounds reach = uop::Bounds::exactly(0);
  for (auto [term, factor] : findFactors(load.getIndex())) {
    bool moves = term && kernel.dependsOnAny(term, c.k.ranges);
    (moves ? moving : fixed)[term] = factor;
    if (moves)
      reach = reach + bounds.get(term) * uop::Bounds::exactly(int64_t(factor));
  }
  auto sum = [&](const Factors &factors, Type type) {
    Value total = b.constant(type, 0);
    for (auto [term, factor] : factors) {
      Value value = term ? point.emit(term) : b.index(1);
      if (value.getType() != type)
        value = arith::ExtSIOp::create(b, type, value);
      total = b.add(total, b.binary<arith::MulIOp>(
                               value, b.constant(type, int64_t(factor))));
    }
    return total;
  };
  Value start = sum(fixed, b.getI64Type()),
        offset =
            sum(moving, reach.within(INT32_MIN, INT32_MAX) ? b.indexType
                                                           : b.getI64Type());
  return ptx::globalAddress(b, point.emit(load.getBuffer()), {start, offset});
}

Value TiledGpuEmitter::emitGate(Term &term, uop::LoadAtOp load) {
  return b.both(load.getGate() ? term.point.emit(load.getGate()) : Value(),
                term.isInside);
}

Value TiledGpuEmitter::emitStored(Term &term, uop::LoadAtOp load) {
  Type type = storageType(load.getType());
  Value address = emitAddress(term.point, load), gate = emitGate(term, load);
  auto read = [&] { return LLVM::LoadOp::create(b, type, address); };
  return gate ? b.ifElse(gate, read, [&] { return b.constant(type, 0); })
              : read();
}

Value TiledGpuEmitter::emitTerm(Term term, Value operand) {
  // A load's gate makes the zero at no cost, if only roundings follow it.
  Value source = operand;
  while (isa<uop::CastOp, uop::Tf32Op>(source.getDefiningOp()))
    source = source.getDefiningOp()->getOperand(0);
  if (auto load = source.getDefiningOp<uop::LoadAtOp>())
    return term.point
        .with(load, fromStorage(b, emitStored(term, load), load.getType()))
        .emit(operand);
  return b.zeroUnless(term.isInside, term.point.emit(operand));
}

int64_t TiledGpuEmitter::longestRun(int64_t limit) const {
  if (parts == 1)
    return longestStore(kernel, c.n, limit);
  // The parts' sums are f32s, in the order of the output ranges.
  RangeSet common;
  for (auto [own, output] : llvm::zip(llvm::reverse(c.n.ranges),
                                      llvm::reverse(kernel.outputs.ranges))) {
    if (own != output)
      break;
    common.ranges.push_back(own);
  }
  return std::gcd(common.size(), std::min<int64_t>(limit, 4));
}

// What depends only on a row, or only on a column, is loaded once. The tile's
// overhang repeats the last row and run, so only the stores are conditional.
void TiledGpuEmitter::finishTile(const Point &origin, ArrayRef<Value> rows,
                                 ArrayRef<Value> runs, ArrayRef<Value> sums) {
  size_t length = sums.size() / rows.size() / runs.size();
  auto isInside = [&](Value position, const RangeSet &set, int64_t tile) {
    return set.size() % tile == 0 ? Value() : b.less(position, set.size());
  };
  SmallVector<Point> rowPoints;
  for (Value row : rows) {
    rowPoints.push_back(origin.at(c.m, b.add(firstRow, row)));
    if (parts == 1)
      alongM.load(rowPoints.back(), c.n.ranges);
  }
  for (auto [run, column] : llvm::enumerate(runs)) {
    Value n = b.add(firstColumn, column);
    SmallVector<Point> columnPoints = alongN.pointsFrom(origin, n, length);
    if (parts == 1)
      alongN.load(columnPoints, c.m.ranges);
    for (size_t row = 0; row < rows.size(); ++row) {
      SmallVector<Point> points = columnPoints;
      for (Point &point : points)
        point.join(rowPoints[row]);
      ArrayRef<Value> totals =
          sums.slice((row * runs.size() + run) * length, length);
      Value condition =
          b.both(isInside(b.add(firstRow, rows[row]), c.m, stage.tileM),
                 isInside(n, c.n, stage.tileN));
      if (parts == 1) {
        alongN.store(points, totals, condition);
        continue;
      }
      b.ifThen(condition, [&] {
        b.storeAligned(b.pack(totals), partials(),
                       b.mulAdd(part, kernel.outputs.size(),
                                points.front().outputPosition()));
      });
    }
  }
}
