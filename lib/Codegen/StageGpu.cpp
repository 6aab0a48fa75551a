//===- StageGpu.cpp -------------------------------------------------------===//
//
// Staged products in f32 on a GPU.
//
// Each step publishes the elements fetched in the step before, fetches the next
// ones into registers, and multiplies while those are on their way. With two
// sides to each tile, one barrier a step is enough.
//
//===----------------------------------------------------------------------===//

#include "GpuEmitter.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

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
  void finishTile(const Point &origin, ValueRange sums);

  int64_t threadsN = stage.tileN / stage.registerN;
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

// A thread owns every `threadsN`th column, so that a warp writes whole runs of
// the output. In shared memory its columns sit together, four at a time.
Value StagedGpuEmitter::slotOfColumn(Value column) {
  Value own = b.div(column, threadsN);
  return b.mulAdd(b.mulAdd(b.div(own, quad), threadsN, b.rem(column, threadsN)),
                  quad, b.rem(own, quad));
}

SmallVector<Value> StagedGpuEmitter::fetch(const Point &origin, Value step) {
  SmallVector<Value> fetched;
  Value first = b.mulAdd(step, stage.tileK, firstK);
  forEachElement([&](const SharedTile &tile, Value k, Value offset) {
    fetched.push_back(emitTerm(origin.at(*tile.axis, b.add(tile.first, offset)),
                               tile.operand, b.add(first, k)));
  });
  return fetched;
}

void StagedGpuEmitter::publish(ValueRange fetched, Value side) {
  auto next = fetched.begin();
  forEachElement([&](const SharedTile &tile, Value k, Value offset) {
    b.storeFloats(*next++, tile.buffer,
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
          b.loadFloats(tileB.buffer, b.add(atB, column * threadsN), quad));
    Value *sum = sums.begin();
    for (int64_t row = 0; row < stage.registerM; row += quad) {
      Value rows = b.loadFloats(tileA.buffer, b.add(atA, row), quad);
      for (int64_t lane = 0; lane < quad; ++lane)
        for (Value vector : columns) {
          *sum = b.multiplyAdd(b.extract(rows, lane), vector, *sum);
          ++sum;
        }
    }
  }
  return sums;
}

void StagedGpuEmitter::finishTile(const Point &origin, ValueRange sums) {
  auto columns =
      llvm::map_to_vector(llvm::seq(stage.registerN), [&](int64_t column) {
        return b.add(ownColumn, column * threadsN);
      });
  for (int64_t row = 0; row < stage.registerM; ++row) {
    auto own =
        llvm::map_to_vector(llvm::seq(stage.registerN), [&](int64_t column) {
          return b.extract(sums[(row * stage.registerN + column) / quad],
                           column % quad);
        });
    finishRow(origin, b.add(ownRow, row), columns, own);
  }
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
    gpu::BarrierOp::create(b);
    SmallVector<Value> fetched = fetch(origin, b.add(step, 1));
    SmallVector<Value> next = multiply(carried.take_front(sumCount), side);
    next.append(fetched);
    return next;
  });
  finishTile(origin, ArrayRef(state).take_front(sumCount));
}

EmittedKernel bench::emitStagedForGpu(const IndexKernel &kernel,
                                      const Plan &plan,
                                      const Contraction &contraction) {
  return StagedGpuEmitter(kernel, plan, contraction).run();
}
