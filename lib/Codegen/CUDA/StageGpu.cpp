//===- StageGpu.cpp -------------------------------------------------------===//
//
// Staged products in f32 on a GPU.
//
// Each step publishes the elements fetched in the step before, fetches the next
// ones into registers, and multiplies while those are on their way. With two
// sides to each tile, one barrier a step is enough.
//
//===----------------------------------------------------------------------===//

#include "TiledEmitter.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::bench;

namespace {
/// One operand's tile in shared memory, as [side][k][row or column].
struct SharedTile {
  Value operand;
  const RangeSet *axis;
  int64_t width;
  /// Whether neighbouring threads fetch along K, rather than along `axis`.
  bool fetchAlongK;
  Value buffer, first;

  /// Padding staggers the rows of a tile over the banks.
  int64_t pitch() const { return width + 4; }
};

class StagedGpuEmitter : public TiledGpuEmitter {
public:
  using TiledGpuEmitter::TiledGpuEmitter;

private:
  /// The floats that one instruction reads from shared memory.
  static constexpr int64_t quad = 4;

  void emitMain() override;
  /// Calls `visit` with the k and the offset of each element that this thread
  /// copies, and the tile that it belongs to.
  void forEachElement(
      function_ref<void(const SharedTile &, Value k, Value offset)> visit);
  Value address(const SharedTile &tile, Value side, Value k, Value slot) {
    return b.mulAdd(b.mulAdd(side, stage.tileK, k), tile.pitch(), slot);
  }
  Value slotOfColumn(Value column);
  SmallVector<Value> fetch(const Point &origin, Value step);
  void publish(ValueRange fetched, Value side);
  SmallVector<Value> multiply(ValueRange sums, Value side);
  void finishSums(const Point &origin, ValueRange sums);

  int64_t threadsN = stage.tileN / stage.registerN;
  /// The neighbouring columns that a thread finishes together.
  int64_t runLength = longestRun(quad);
  SharedTile tileA{c.a, &c.m, stage.tileM, stage.aAlongK},
      tileB{c.b, &c.n, stage.tileN, stage.bAlongK};
  /// This thread's first row in the tile, and its first column.
  Value ownRow, ownColumn;
};
} // namespace

void StagedGpuEmitter::forEachElement(
    function_ref<void(const SharedTile &, Value, Value)> visit) {
  for (const SharedTile *tile : {&tileA, &tileB}) {
    // The minor coordinate is the same for all of a thread's elements.
    int64_t minorExtent = tile->fetchAlongK ? stage.tileK : tile->width;
    assert(threads % minorExtent == 0 && "threads must cover whole lines");
    Value minor = b.rem(thread, minorExtent),
          firstMajor = b.div(thread, minorExtent);
    for (int64_t done = 0; done < tile->width * stage.tileK; done += threads) {
      Value major = b.add(firstMajor, done / minorExtent);
      visit(*tile, tile->fetchAlongK ? minor : major,
            tile->fetchAlongK ? major : minor);
    }
  }
}

// A thread owns every `threadsN`th run of columns, so that a warp writes
// neighbouring outputs. In shared memory its columns sit together, four at a
// time.
Value StagedGpuEmitter::slotOfColumn(Value column) {
  Value inRun = b.takeDigit(column, runLength),
        owner = b.takeDigit(column, threadsN),
        own = b.mulAdd(column, runLength, inRun);
  return b.mulAdd(b.mulAdd(b.div(own, quad), threadsN, owner), quad,
                  b.rem(own, quad));
}

SmallVector<Value> StagedGpuEmitter::fetch(const Point &origin, Value step) {
  SmallVector<Value> fetched;
  forEachElement([&](const SharedTile &tile, Value k, Value offset) {
    Point point = origin.at(*tile.axis, b.add(tile.first, offset));
    fetched.push_back(emitTerm(termAt(point, step, k), tile.operand));
  });
  return fetched;
}

void StagedGpuEmitter::publish(ValueRange fetched, Value side) {
  auto next = fetched.begin();
  forEachElement([&](const SharedTile &tile, Value k, Value offset) {
    b.storeAligned(*next++, tile.buffer,
                   address(tile, side, k,
                           &tile == &tileB ? slotOfColumn(offset) : offset));
  });
}

SmallVector<Value> StagedGpuEmitter::multiply(ValueRange initial, Value side) {
  SmallVector<Value> sums(initial);
  for (int64_t k = 0; k < stage.tileK; ++k) {
    Value atA = address(tileA, side, b.index(k), ownRow);
    Value atB = address(tileB, side, b.index(k), b.mul(ownColumn, quad));
    SmallVector<Value> columns;
    for (int64_t column = 0; column < stage.registerN; column += quad)
      columns.push_back(
          b.loadAligned(tileB.buffer, b.add(atB, column * threadsN), quad));
    Value *sum = sums.begin();
    for (int64_t row = 0; row < stage.registerM; row += quad) {
      Value rows = b.loadAligned(tileA.buffer, b.add(atA, row), quad);
      for (int64_t lane = 0; lane < quad; ++lane)
        for (Value vector : columns) {
          *sum = b.multiplyAdd(b.extract(rows, lane), vector, *sum);
          ++sum;
        }
    }
  }
  return sums;
}

void StagedGpuEmitter::finishSums(const Point &origin, ValueRange sums) {
  SmallVector<Value> rows, runs, ordered;
  for (int64_t row = 0; row < stage.registerM; ++row)
    rows.push_back(b.add(ownRow, row));
  for (int64_t own = 0; own < stage.registerN; own += runLength)
    runs.push_back(b.add(b.mul(ownColumn, runLength), own * threadsN));
  for (Value vector : sums)
    for (int64_t lane = 0; lane < quad; ++lane)
      ordered.push_back(b.extract(vector, lane));
  finishTile(origin, rows, runs, ordered);
}

void StagedGpuEmitter::emitMain() {
  Point origin = beginTile(
      {2 * stage.tileK * tileA.pitch(), 2 * stage.tileK * tileB.pitch()});
  std::tie(tileA.buffer, tileA.first, tileB.buffer, tileB.first) =
      std::tuple(shared[0], firstRow, shared[1], firstColumn);
  ownRow = b.mul(b.div(thread, threadsN), stage.registerM);
  ownColumn = b.rem(thread, threadsN);

  size_t sumCount = stage.registerM * stage.registerN / quad;
  SmallVector<Value> state(
      sumCount, b.constant(VectorType::get(quad, b.getF32Type()), 0));
  state.append(fetch(origin, b.index(0)));
  state = b.loop(b.index(steps), state, [&](Value step, ValueRange carried) {
    Value side = b.rem(step, 2);
    publish(carried.drop_front(sumCount), side);
    // Without the branch, LLVM would move these loads to the head of the next
    // step, which would then wait for them. Without the barrier after them,
    // ptxas would move the products ahead of the branch.
    Value following = b.add(step, 1);
    auto fetching = scf::IfOp::create(
        b, b.less(following, steps),
        [&](OpBuilder &, Location) {
          scf::YieldOp::create(b, fetch(origin, following));
        },
        [&](OpBuilder &, Location) {
          scf::YieldOp::create(b, carried.drop_front(sumCount));
        });
    gpu::BarrierOp::create(b);
    SmallVector<Value> next = multiply(carried.take_front(sumCount), side);
    llvm::append_range(next, fetching.getResults());
    return next;
  });
  finishSums(origin, ArrayRef(state).take_front(sumCount));
}

EmittedKernel bench::emitStagedForGpu(const IndexKernel &kernel,
                                      const Plan &plan,
                                      const Contraction &contraction) {
  return StagedGpuEmitter(kernel, plan, contraction).run();
}
