//===- VectorEmitter.cpp --------------------------------------------------===//
//
// Loops over vectors on the CPU, for the action `vector`.
//
// The vectors run along a row, which is some axes of the outputs or of the
// reduction. All other coordinates are scalars. The last vector of a row moves
// back to end with it, so no access needs a mask for that.
//
//===----------------------------------------------------------------------===//

#include "../Arithmetic.h"
#include "CpuEmitter.h"
#include "RewriteBench/Dialect/Bounds.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::bench;
using llvm::divideCeilSigned;

namespace {
class VectorEmitter : public CpuEmitter {
public:
  VectorEmitter(const IndexKernel &kernel, const Plan &plan, int64_t lanes);

private:
  void emitMain() override;
  void emitStep(const Point &origin, const Coordinates &coordinates,
                Value step);
  SmallVector<Value> findBorderTests() const;
  void emitPaddedRow(const Point &origin, const Coordinates &coordinates,
                     ArrayRef<Value> borderTests);
  Value findChoice(const Point &point) const;
  /// Calls `body` once for each part of a concatenation that a row may lie in.
  void forEachChoice(const Point &origin, const Coordinates &coordinates,
                     int64_t budget, function_ref<void(const Point &)> body);

  void emitReducedRow(const Point &origin, const Coordinates &coordinates);
  SmallVector<Value> addTerms(MutableArrayRef<Point> points, ValueRange sums,
                              Value condition) override;
  Value combineLanes(Value sums);

  RangeSet row;
  bool isReduced = false;
  /// The positions of the row that one thread takes, the lanes of a vector,
  /// the vectors of a step, and the steps along a row of outputs.
  int64_t length, width, copies, steps;
  /// Which part of a split reduction is being emitted.
  Value part;
};
} // namespace

VectorEmitter::VectorEmitter(const IndexKernel &kernel, const Plan &plan,
                             int64_t lanes)
    : CpuEmitter(kernel, plan, lanes), length(plan.sizeOf(Piece::Kind::Vector)),
      width(std::min(lanes, length)) {
  auto findRow = [&](const RangeSet &set) {
    for (const Piece &piece : plan.pieces)
      for (uop::RangeOp range : set.ranges)
        if (piece.kind == Piece::Kind::Vector &&
            piece.axis == int64_t(range.getAxis()))
          row.ranges.push_back(range);
  };
  findRow(kernel.outputs);
  isReduced = row.ranges.empty();
  if (isReduced) {
    findRow(RangeSet::of(kernel.reductions.front()));
    width = int64_t(llvm::bit_floor(uint64_t(width)));
  }
  copies = std::min(plan.vectorsPerStep, divideCeilSigned(length, width));
  steps = isReduced ? 1 : divideCeilSigned(length, copies * width);
}

void VectorEmitter::emitStep(const Point &origin,
                             const Coordinates &coordinates, Value step) {
  Value start = b.mul(step, copies * width);
  SmallVector<Output> outputs;
  for (int64_t copy = 0; copy < copies; ++copy) {
    Value position = b.add(start, copy * width);
    if (length % (copies * width) != 0)
      position = b.min(position, length - width);
    outputs.append(upcast(origin.along(row, position, width), coordinates));
  }
  SmallVector<Value> totals;
  if (kernel.reductions.size() == 1)
    totals = reduce(outputs, advance(coordinates, Piece::Kind::Part, part));
  finishOutputs(outputs, totals, part);
}

/// The comparisons that change along the row, but hold in all its steps except
/// the first and the last.
SmallVector<Value> VectorEmitter::findBorderTests() const {
  if (row.ranges.size() != 1 || steps < 2)
    return {};
  uop::RangeOp range = row.ranges.front();
  int64_t step = copies * width;
  uop::BoundsAnalysis inside;
  inside.assume(range, {step, std::max(step, (steps - 1) * step - 1)});
  SmallVector<Value> tests;
  for (auto less : range->getBlock()->getOps<uop::LtOp>())
    if (less.getLhs().getType().isIndex() && kernel.dependsOn(less, range) &&
        inside.get(less.getLhs()).max < inside.get(less.getRhs()).min)
      tests.push_back(less);
  return tests;
}

// A padded row needs no masks inside, and those at its ends are constants.
void VectorEmitter::emitPaddedRow(const Point &origin,
                                  const Coordinates &coordinates,
                                  ArrayRef<Value> borderTests) {
  emitStep(origin, coordinates, b.index(0));
  Point inside = origin;
  for (Value test : borderTests)
    inside = inside.with(test, b.constant(b.getI1Type(), 1));
  if (steps > 2)
    b.loop(b.index(steps - 2),
           [&](Value step) { emitStep(inside, coordinates, b.add(step, 1)); });
  emitStep(origin, coordinates, b.index(steps - 1));
}

/// The condition of the next `where` that is the same all along the row, and
/// that chooses a gated load.
Value VectorEmitter::findChoice(const Point &point) const {
  auto isGated = [](Value arm) {
    auto load = arm.getDefiningOp<uop::LoadAtOp>();
    return load && load.getGate();
  };
  llvm::SetVector<Value> cone;
  cone.insert(uop::StoreAtOp(kernel.store).getValue());
  for (size_t next = 0; next < cone.size(); ++next) {
    Operation *op = cone[next].getDefiningOp();
    auto where = dyn_cast<uop::WhereOp>(op);
    if (where && point.has(where.getCondition()))
      cone.insert(where.getOnFalse());
    else if (where && llvm::any_of(op->getOperands(), isGated) &&
             !kernel.dependsOnAny(where.getCondition(), row.ranges))
      return where.getCondition();
    else if (!isa<uop::LoadAtOp>(op))
      cone.insert_range(op->getOperands());
  }
  return nullptr;
}

void VectorEmitter::forEachChoice(const Point &origin,
                                  const Coordinates &coordinates,
                                  int64_t budget,
                                  function_ref<void(const Point &)> body) {
  Value condition = budget > 0 ? findChoice(origin) : nullptr;
  if (!condition)
    return body(origin);
  auto assuming = [&](bool holds) {
    return origin.with(condition, b.constant(b.getI1Type(), holds ? 1 : 0));
  };
  b.ifElse(
      upcast(origin, coordinates).front().point.emit(condition),
      [&] {
        body(assuming(true));
        return Value();
      },
      [&] {
        forEachChoice(assuming(false), coordinates, budget - 1, body);
        return Value();
      });
}

// With terms in its lanes, `sums` has a vector for each copy and each point.
SmallVector<Value> VectorEmitter::addTerms(MutableArrayRef<Point> points,
                                           ValueRange sums, Value condition) {
  if (!isReduced)
    return Emitter::addTerms(points, sums, condition);
  Value base = length == row.size() ? b.index(0) : b.mul(part, length);
  auto addVector = [&](SmallVector<Value> &totals, int64_t copy, Value first,
                       Value mask) {
    first = b.add(base, first);
    auto vectors = llvm::map_to_vector(points, [&](const Point &point) {
      return point.along(row, first, width);
    });
    auto own =
        MutableArrayRef(totals).slice(copy * points.size(), points.size());
    llvm::copy(Emitter::addTerms(vectors, own, b.both(condition, mask)),
               own.begin());
  };
  int64_t step = copies * width;
  SmallVector<Value> totals = b.loop(
      b.index(length / step), sums, [&](Value counter, ValueRange carried) {
        SmallVector<Value> next(carried);
        Value start = b.mul(counter, step);
        for (int64_t copy = 0; copy < copies; ++copy)
          addVector(next, copy, b.add(start, copy * width), nullptr);
        return next;
      });
  for (int64_t copy = 0, first = length / step * step; first < length;
       ++copy, first += width) {
    // The lanes that have moved back hold terms that are counted already.
    int64_t repeated = std::max<int64_t>(first + width - length, 0);
    Value mask = repeated == 0
                     ? nullptr
                     : b.binary<arith::CmpIOp>(b.consecutive(b.index(0), width),
                                               b.index(repeated),
                                               arith::CmpIPredicate::uge);
    addVector(totals, copy, b.index(first - repeated), mask);
  }
  return totals;
}

Value VectorEmitter::combineLanes(Value sums) {
  uop::ReduceKind kind = uop::ReduceOverOp(kernel.reductions.front()).getKind();
  for (int64_t half = width / 2; half > 0; half /= 2) {
    auto take = [&](int64_t first) -> Value {
      return vector::ShuffleOp::create(
          b, sums, sums, llvm::to_vector(llvm::seq(first, first + half)));
    };
    Value low = take(0);
    sums = emitCombine(b, kind, low, take(half));
  }
  return b.extract(sums, 0);
}

void VectorEmitter::emitReducedRow(const Point &origin,
                                   const Coordinates &coordinates) {
  SmallVector<Output> outputs = upcast(origin, coordinates);
  Accumulator sum{b, kernel.reductions.front()};
  Value start = b.broadcastLike(sum.start(), b.consecutive(b.index(0), width));
  SmallVector<Value> sums = reduceLoops(
      reducedLoops(), outputs, advance(coordinates, Piece::Kind::Part, part),
      SmallVector<Value>(copies * outputs.size(), start));
  for (size_t index = outputs.size(); index < sums.size(); ++index) {
    Value &total = sums[index % outputs.size()];
    total = emitCombine(b, sum.op.getKind(), total, sums[index]);
  }
  sums.truncate(outputs.size());
  for (Value &total : sums)
    total = sum.finish(combineLanes(total));
  finishOutputs(outputs, sums, part);
}

void VectorEmitter::emitMain() {
  reservePartials();
  constexpr int64_t longSum = 1 << 16, mostChoices = 64;
  int64_t rows = plan.sizeOf(Piece::Kind::Global);
  int64_t terms = kernel.reductions.empty()
                      ? 1
                      : RangeSet::of(kernel.reductions.front()).size() / parts;
  int64_t work = (isReduced ? 1 : copies * lanes) *
                 plan.sizeOf(Piece::Kind::Upcast) *
                 std::clamp<int64_t>(terms, 1, longSum);
  // A block takes a stretch of one row, or several whole rows.
  int64_t stepsPerBlock = unitsPerBlock(steps, work),
          stretches = divideCeilSigned(steps, stepsPerBlock),
          rowsPerBlock = stretches > 1 ? 1 : unitsPerBlock(rows, steps * work),
          bands = divideCeilSigned(rows, rowsPerBlock);

  Entry entry = addLaunch("kernel", parts * bands * stretches);
  part = entry.block;
  Value firstStep = b.mul(b.takeDigit(part, stretches), stepsPerBlock),
        firstRow = b.mul(b.takeDigit(part, bands), rowsPerBlock),
        stepCount = b.stepsFrom(firstStep, stepsPerBlock, steps, 1);
  SmallVector<Value> borderTests = findBorderTests();
  bool canChoose =
      kernel.reductions.empty() && plan.sizeOf(Piece::Kind::Upcast) == 1;
  b.loop(b.stepsFrom(firstRow, rowsPerBlock, rows, 1), [&](Value counter) {
    Coordinates coordinates =
        advance({}, Piece::Kind::Global, b.add(firstRow, counter));
    if (isReduced)
      return emitReducedRow(entry.origin, coordinates);
    forEachChoice(entry.origin, coordinates, canChoose ? mostChoices : 0,
                  [&](const Point &origin) {
                    if (!borderTests.empty() && stretches == 1)
                      return emitPaddedRow(origin, coordinates, borderTests);
                    b.loop(stepCount, [&](Value step) {
                      emitStep(origin, coordinates, b.add(firstStep, step));
                    });
                  });
  });
}

EmittedKernel bench::emitVectorLoops(const IndexKernel &kernel,
                                     const Plan &plan, int64_t lanes) {
  return VectorEmitter(kernel, plan, lanes).run();
}
