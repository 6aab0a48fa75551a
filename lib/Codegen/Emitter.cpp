#include "Emitter.h"

#include "Arithmetic.h"

using namespace mlir;
using namespace mlir::bench;

EmittedKernel Emitter::run() {
  emitMain();
  if (parts > 1)
    emitSumOfParts();
  return std::move(result);
}

size_t Emitter::addScratch(int64_t floats) {
  assert(result.binary.launches.empty() &&
         "an earlier launch lacks the buffer");
  result.binary.scratchBuffers.push_back(floats * int64_t(sizeof(float)));
  return result.binary.scratchBuffers.size() - 1;
}

void Emitter::reservePartials() {
  if (parts > 1)
    partialsNumber = addScratch(parts * kernel.outputs.size());
}

SmallVector<Type> Emitter::argumentTypes() const {
  SmallVector<Type> types = bufferTypes(kernel);
  for (int64_t bytes : result.binary.scratchBuffers)
    types.push_back(MemRefType::get(bytes / int64_t(sizeof(float)),
                                    Float32Type::get(b.getContext())));
  return types;
}

void Emitter::finish(const Point &point, Value total, Value part,
                     Value condition) {
  uop::ReduceOverOp reduction = kernel.reductions.front();
  if (parts == 1)
    return point.with(reduction, roundTo(b, total, reduction.getType()))
        .emitStore(condition);
  b.ifThen(condition, [&] {
    emitWrite(b, total, partials(),
              b.mulAdd(part, kernel.outputs.size(), point.outputPosition()));
  });
}

Value Emitter::sumParts(Value like, function_ref<Value(Value start)> load) {
  Accumulator sum{b, kernel.reductions.front()};
  auto addPart = [&](Value part, ValueRange carried) {
    return SmallVector<Value>{
        sum.add(carried.front(), load(b.mul(part, kernel.outputs.size())))};
  };
  return sum.finish(
      b.loop(b.index(parts), b.broadcastLike(sum.start(), like), addPart)
          .front());
}

Emitter::Coordinates Emitter::advance(Coordinates coordinates, Piece::Kind kind,
                                      Value position) {
  for (const Piece &piece : llvm::reverse(plan.pieces)) {
    if (piece.kind != kind || piece.extent == 1)
      continue;
    Value step = b.mul(b.rem(position, piece.extent), piece.stride);
    Value &coordinate = coordinates[piece.axis];
    coordinate = coordinate ? b.add(coordinate, step) : step;
    position = b.div(position, piece.extent);
  }
  return coordinates;
}

// In an axis's padding, a point stays at the last element.
Emitter::Output Emitter::bind(Point point, const RangeSet &set,
                              const Coordinates &coordinates) {
  Value condition;
  for (uop::RangeOp range : set.ranges) {
    auto axis = int64_t(range.getAxis()), extent = int64_t(range.getExtent());
    if (plan.has(Piece::Kind::Vector, axis))
      continue;
    Value coordinate =
        coordinates.contains(axis) ? coordinates.at(axis) : b.index(0);
    int64_t covered = 1;
    for (const Piece &piece : plan.pieces)
      covered *= piece.axis == axis ? piece.extent : 1;
    if (covered > extent) {
      condition = b.both(condition, b.less(coordinate, extent));
      coordinate = b.min(coordinate, extent - 1);
    }
    point = point.with(range, coordinate);
  }
  return {point, condition};
}

/// Calls `visit` at each point of the pieces of `kind`. Points that agree on an
/// axis get the same value for it, by which they can share work.
static void
forEachCopy(KernelBuilder &b, const Plan &plan, Piece::Kind kind,
            const std::map<int64_t, Value> &base,
            function_ref<void(const std::map<int64_t, Value> &)> visit) {
  std::map<std::pair<int64_t, int64_t>, Value> moved;
  for (int64_t copy = 0; copy < plan.sizeOf(kind); ++copy) {
    std::map<int64_t, int64_t> offsets;
    for (int64_t rest = copy; const Piece &piece : llvm::reverse(plan.pieces))
      if (piece.kind == kind)
        offsets[piece.axis] += std::exchange(rest, rest / piece.extent) %
                               piece.extent * piece.stride;
    std::map<int64_t, Value> coordinates = base;
    for (auto [axis, offset] : offsets) {
      Value &known = moved[{axis, offset}];
      if (!known)
        known = base.contains(axis) ? b.add(base.at(axis), offset)
                                    : b.index(offset);
      coordinates[axis] = known;
    }
    visit(coordinates);
  }
}

SmallVector<Emitter::Output> Emitter::upcast(const Point &origin,
                                             const Coordinates &coordinates) {
  SmallVector<Output> outputs;
  forEachCopy(b, plan, Piece::Kind::Upcast, coordinates,
              [&](const Coordinates &own) {
                outputs.push_back(bind(origin, kernel.outputs, own));
              });
  return outputs;
}

SmallVector<Value> Emitter::reduceLoops(ArrayRef<Piece> loops,
                                        ArrayRef<Output> outputs,
                                        const Coordinates &coordinates,
                                        ValueRange initial) {
  if (!loops.empty()) {
    const Piece &loop = loops.front();
    return b.loop(
        b.index(loop.extent), initial, [&](Value counter, ValueRange carried) {
          Coordinates inner = coordinates;
          inner[loop.axis] = b.mulAdd(counter, loop.stride,
                                      coordinates.contains(loop.axis)
                                          ? coordinates.at(loop.axis)
                                          : b.index(0));
          return reduceLoops(loops.drop_front(), outputs, inner, carried);
        });
  }
  RangeSet reduced = RangeSet::of(kernel.reductions.front());
  SmallVector<Value> sums(initial);
  forEachCopy(b, plan, Piece::Kind::Unroll, coordinates,
              [&](const Coordinates &own) {
                Output term = bind(outputs.front().point, reduced, own);
                SmallVector<Point> points;
                for (const Output &output : outputs) {
                  Point &point = points.emplace_back(output.point);
                  for (uop::RangeOp range : reduced.ranges)
                    if (term.point.has(range))
                      point = point.with(range, term.point.emit(range));
                }
                sums = addTerms(points, sums, term.condition);
              });
  return sums;
}

SmallVector<Value> Emitter::addTerms(MutableArrayRef<Point> points,
                                     ValueRange sums, Value condition) {
  uop::ReduceOverOp reduction = kernel.reductions.front();
  loadTogether(points, reduction.getInput());
  SmallVector<Value> results;
  for (auto [index, point, sum] : llvm::enumerate(points, sums)) {
    for (const Point &earlier : points.take_front(index))
      point.shareWith(earlier);
    Value next =
        Accumulator{b, reduction}.add(sum, point.emit(reduction.getInput()));
    results.push_back(condition ? b.select(condition, next, sum) : next);
  }
  return results;
}

SmallVector<Piece> Emitter::reducedLoops() const {
  return llvm::filter_to_vector(plan.pieces, [](const Piece &piece) {
    return piece.kind == Piece::Kind::Reduce && piece.extent > 1;
  });
}

SmallVector<Value> Emitter::reduce(ArrayRef<Output> outputs,
                                   const Coordinates &coordinates) {
  Accumulator sum{b, kernel.reductions.front()};
  Value start = outputs.front().point.spread(sum.start());
  for (auto [axis, coordinate] : coordinates)
    start = b.broadcastLike(start, coordinate);
  return llvm::map_to_vector(
      reduceLoops(reducedLoops(), outputs, coordinates,
                  SmallVector<Value>(outputs.size(), start)),
      [&](Value total) { return sum.finish(total); });
}

void Emitter::emitThread(const Point &origin, const Coordinates &coordinates,
                         Value part) {
  SmallVector<Output> outputs = upcast(origin, coordinates);
  SmallVector<Value> totals;
  if (kernel.reductions.size() == 1)
    totals = reduce(outputs, advance(coordinates, Piece::Kind::Part, part));
  finishOutputs(outputs, totals, part);
}

void Emitter::finishOutputs(MutableArrayRef<Output> outputs,
                            ArrayRef<Value> totals, Value part) {
  for (auto [index, output] : llvm::enumerate(outputs)) {
    // Lanes in the padding store the last element again, which does no harm.
    Value condition =
        output.condition && !isa<VectorType>(output.condition.getType())
            ? output.condition
            : nullptr;
    if (!totals.empty()) {
      finish(output.point, totals[index], part, condition);
      continue;
    }
    for (const Output &earlier : outputs.take_front(index))
      output.point.shareWith(earlier.point);
    output.point.emitStore(condition);
  }
}

void Emitter::emitIndependent() {
  reservePartials();
  if (plan.pieces.empty())
    return forEachPosition("kernel", kernel.outputs.size(), 1,
                           [&](const Point &origin, Value position, Value) {
                             origin.at(kernel.outputs, position).emitStore();
                           });
  int64_t size = plan.sizeOf(Piece::Kind::Global);
  forEachPosition(
      "kernel", size, parts,
      [&](const Point &origin, Value position, Value part) {
        emitThread(origin,
                   advance({}, Piece::Kind::Global, b.min(position, size - 1)),
                   part);
      });
}
