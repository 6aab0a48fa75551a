#include "Runs.h"

#include "../Arithmetic.h"
#include "../Strides.h"
#include "RewriteBench/Dialect/Text.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

#include <numeric>

using namespace mlir;
using namespace mlir::bench;

RunEmitter::RunEmitter(KernelBuilder &b, const IndexKernel &kernel,
                       const RangeSet &set, Value value)
    : b(b), kernel(kernel), set(set),
      loads(findLoads(value ? value : uop::StoreAtOp(kernel.store).getValue(),
                      llvm::IsaPred<uop::LoadAtOp, uop::ReduceOverOp>)) {}

int64_t bench::longestStore(const IndexKernel &kernel, const RangeSet &set,
                            int64_t limit) {
  uop::StoreAtOp store = kernel.store;
  int64_t length = std::min<int64_t>(
      limit, 16 / byteWidth(dtypeOf(store.getValue().getType())));
  while (length > 1 && !hasAlignedRuns(kernel, store.getIndex(), set, length))
    length /= 2;
  return length;
}

SmallVector<Point> RunEmitter::pointsFrom(const Point &origin, Value first,
                                          int64_t length) const {
  SmallVector<Point> points{
      origin.at(set, length == 1 ? first : b.min(first, set.size() - length))};
  for (int64_t offset = 1; offset < length; ++offset) {
    // Most runs move along one range, which takes no division.
    uop::RangeOp fastest = set.ranges.back();
    points.push_back(
        fastest.getExtent() % length == 0
            ? points[0].with(fastest, b.add(points[0].emit(fastest), offset))
            : origin.at(set, b.add(b.min(first, set.size() - length), offset)));
  }
  return points;
}

void RunEmitter::load(MutableArrayRef<Point> points,
                      ArrayRef<uop::RangeOp> unbound) const {
  Point &first = points.front();
  auto length = int64_t(points.size());
  for (uop::LoadAtOp load : loads) {
    if (kernel.dependsOnAny(load, unbound) || first.has(load))
      continue;
    if (length == 1 || !readsAlignedRuns(kernel, load, set, length)) {
      for (Point &point : points)
        point.emit(load);
      continue;
    }
    Value buffer = first.emit(load.getBuffer()),
          index = first.emit(load.getIndex());
    auto read = [&] { return b.loadAligned(buffer, index, length); };
    auto zeros = [&] {
      return b.constant(VectorType::get(length, getElementTypeOrSelf(buffer)),
                        0);
    };
    Value run = fromStorage(
        b,
        load.getGate() ? b.ifElse(first.emit(load.getGate()), read, zeros)
                       : read(),
        load.getType());
    for (auto [lane, point] : llvm::enumerate(points))
      point = point.with(load, b.extract(run, int64_t(lane)));
  }
}

/// Whether an emitted counter is proved to be a multiple of `factor`.
static bool isMultipleOf(Value counter, int64_t factor) {
  auto isMultiple = [&](Value operand) {
    return isMultipleOf(operand, factor);
  };
  if (auto sum = counter.getDefiningOp<arith::AddIOp>())
    return llvm::all_of(sum.getOperands(), isMultiple);
  if (auto product = counter.getDefiningOp<arith::MulIOp>())
    return llvm::any_of(product.getOperands(), isMultiple);
  std::optional<int64_t> constant = getConstantIntValue(counter);
  return constant && *constant % factor == 0;
}

void RunEmitter::loadWithin(MutableArrayRef<Point> points,
                            int64_t limit) const {
  uop::RangeOp range = set.ranges.front();
  for (uop::LoadAtOp load : loads) {
    int64_t length =
        std::gcd(limit, 16 / int64_t(byteWidth(dtypeOf(load.getType()))));
    if (length == 1 || load.getGate() ||
        !readsAlignedRuns(kernel, load, set, length))
      continue;
    for (Point &point : points) {
      Value base = b.index(0), rest = point.emit(range);
      if (auto sum = rest.getDefiningOp<arith::AddIOp>())
        std::tie(base, rest) = std::pair(sum.getLhs(), sum.getRhs());
      std::optional<int64_t> offset = getConstantIntValue(rest);
      if (!offset || !isMultipleOf(base, length))
        continue;
      int64_t lane = *offset % length;
      Point first = point.moved(range, b.add(base, *offset - lane));
      Value run = b.loadAligned(first.emit(load.getBuffer()),
                                first.emit(load.getIndex()), length);
      point = point.with(load,
                         fromStorage(b, b.extract(run, lane), load.getType()));
    }
  }
}

void RunEmitter::store(MutableArrayRef<Point> points, ValueRange totals,
                       Value condition) const {
  uop::StoreAtOp store = kernel.store;
  for (auto [total, point] : llvm::zip_first(totals, points)) {
    uop::ReduceOverOp reduction = kernel.reductions.front();
    point = point.with(reduction, roundTo(b, total, reduction.getType()));
  }
  load(points);
  Value run = toStorage(
      b,
      b.pack(llvm::map_to_vector(
          points, [&](Point &point) { return point.emit(store.getValue()); })),
      store.getValue().getType());
  Value index = points.front().emit(store.getIndex());
  b.ifThen(condition, [&] {
    b.storeAligned(run, points.front().emit(store.getBuffer()), index);
  });
}
