//===- EmitGpu.cpp --------------------------------------------------------===//
//
// GPU code: one thread per output, or tiles staged in shared memory.
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"
#include "Emit.h"
#include "Point.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace mlir::bench;
using llvm::divideCeilSigned;

namespace {
class GpuEmitter {
public:
  explicit GpuEmitter(const IndexKernel &kernel)
      : kernel(kernel), b(kernel.indexType) {}

  void emitSplit(const SplitAction &split);
  EmittedKernel take() { return std::move(result); }

protected:
  /// Starts the kernel, with f32 shared buffers of `sharedFloats` elements.
  Point begin(int64_t blocks, int64_t threads,
              ArrayRef<int64_t> sharedFloats = {});

  const IndexKernel &kernel;
  KernelBuilder b;
  EmittedKernel result;
  Value block, thread;
  SmallVector<Value, 2> shared;
};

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

/// Each step publishes the elements fetched in the step before, fetches the
/// next ones into registers, and multiplies while those are on their way. With
/// two sides to each tile, one barrier a step is enough.
class StagedGpuEmitter : public GpuEmitter {
public:
  StagedGpuEmitter(const IndexKernel &kernel, const StageAction &stage,
                   Contraction c)
      : GpuEmitter(kernel), stage(stage), c(std::move(c)),
        threadsN(stage.tileN / stage.registerN),
        threads(stage.tileM / stage.registerM * threadsN) {}

  void emit();

private:
  /// The floats that one instruction reads from shared memory.
  static constexpr int64_t quad = 4;

  /// Calls `visit` with the k and the offset of each element that this thread
  /// copies, and the tile that it belongs to.
  void forEachElement(
      function_ref<void(const SharedTile &, Value k, Value offset)> visit);
  Value address(const SharedTile &tile, Value side, Value k, Value slot) {
    return b.mulAdd(b.mulAdd(side, stage.tileK, k), tile.pitch(), slot);
  }
  Value slotOfColumn(Value column);
  SmallVector<Value> fetch(const Point &origin, Value firstK);
  void publish(ValueRange fetched, Value side);
  SmallVector<Value> multiply(ValueRange sums, Value side);
  void finish(const Point &origin, ValueRange sums);

  const StageAction &stage;
  Contraction c;
  int64_t threadsN, threads;
  SharedTile tileA{}, tileB{};
  /// This thread's first row in the tile, and its first column.
  Value ownRow, ownColumn;
};
} // namespace

Point GpuEmitter::begin(int64_t blocks, int64_t threads,
                        ArrayRef<int64_t> sharedFloats) {
  Launch &launch =
      result.binary.launches.emplace_back(Launch{"kernel", blocks, threads});
  result.module = ModuleOp::create(b.getLoc());
  b.setInsertionPointToStart(result.module->getBody());
  b.setInsertionPointToStart(gpu::GPUModuleOp::create(b, "kernels").getBody());

  auto function = gpu::GPUFuncOp::create(
      b, launch.entry, b.getFunctionType(bufferTypes(kernel), {}));
  function->setAttr(gpu::GPUDialect::getKernelFuncAttrName(), b.getUnitAttr());
  function.setKnownBlockSizeAttr(
      b.getDenseI32ArrayAttr({int32_t(threads), 1, 1}));
  for (unsigned argument = 0; argument < kernel.buffers().size(); ++argument) {
    function.setArgAttr(argument, "llvm.noalias", b.getUnitAttr());
    if (argument > 0)
      function.setArgAttr(argument, "llvm.readonly", b.getUnitAttr());
  }
  auto space =
      gpu::AddressSpaceAttr::get(b.getContext(), gpu::AddressSpace::Workgroup);
  for (auto [index, floats] : llvm::enumerate(sharedFloats)) {
    auto type = MemRefType::get(floats, b.getF32Type(), AffineMap(), space);
    shared.push_back(function.addWorkgroupAttribution(type, b.getLoc()));
    function.setWorkgroupAttributionAttr(index, "llvm.align",
                                         b.getI64IntegerAttr(16));
    launch.blockBuffers.push_back(floats * int64_t(sizeof(float)));
  }

  b.setInsertionPointToStart(&function.front());
  b.setInsertionPoint(gpu::ReturnOp::create(b));
  block = b.toCounter(gpu::BlockIdOp::create(b, gpu::Dimension::x));
  thread = b.toCounter(gpu::ThreadIdOp::create(b, gpu::Dimension::x));
  return {b, kernel, function.getArguments()};
}

void GpuEmitter::emitSplit(const SplitAction &split) {
  int64_t size = kernel.outputs.size();
  Point origin = begin(divideCeilSigned(size, split.elementsPerBlock),
                       split.elementsPerBlock);
  Value position = b.mulAdd(block, split.elementsPerBlock, thread);
  b.ifThen(b.less(position, size),
           [&] { origin.at(kernel.outputs, position).emitStore(); });
}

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

SmallVector<Value> StagedGpuEmitter::fetch(const Point &origin, Value firstK) {
  SmallVector<Value> fetched;
  forEachElement([&](const SharedTile &tile, Value k, Value offset) {
    k = b.add(firstK, k);
    Value value = origin.at(*tile.axis, b.add(tile.first, offset))
                      .at(c.k, k)
                      .emit(tile.operand);
    if (c.k.size() % stage.tileK != 0)
      value = b.select(b.less(k, c.k.size()), value,
                       b.constant(value.getType(), 0));
    fetched.push_back(value);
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

void StagedGpuEmitter::finish(const Point &origin, ValueRange sums) {
  for (int64_t row = 0; row < stage.registerM; ++row) {
    Value m = b.add(b.add(tileA.first, ownRow), row);
    Point inRow = origin.at(c.m, m);
    for (int64_t column = 0; column < stage.registerN; ++column) {
      Value n = b.add(b.add(tileB.first, ownColumn), column * threadsN);
      Value sum = b.extract(sums[(row * stage.registerN + column) / quad],
                            column % quad);
      inRow.at(c.n, n)
          .with(c.sum, roundTo(b, sum, c.sum.getType()))
          .emitStore(b.binary<arith::AndIOp>(b.less(m, c.m.size()),
                                             b.less(n, c.n.size())));
    }
  }
}

void StagedGpuEmitter::emit() {
  int64_t tilesM = divideCeilSigned(c.m.size(), stage.tileM),
          tilesN = divideCeilSigned(c.n.size(), stage.tileN);
  tileA = {c.a, &c.m, stage.tileM, /*fetchAlongK=*/true};
  tileB = {c.b, &c.n, stage.tileN, /*fetchAlongK=*/false};
  Point origin =
      begin(c.batch.size() * tilesN * tilesM, threads,
            {2 * stage.tileK * tileA.pitch(), 2 * stage.tileK * tileB.pitch()});
  // Blocks that run together share a tile of `b`, which is then in L2.
  origin = origin.at(c.batch, b.div(block, tilesM * tilesN));
  tileA.buffer = shared[0];
  tileB.buffer = shared[1];
  tileA.first = b.mul(b.rem(block, tilesM), stage.tileM);
  tileB.first = b.mul(b.rem(b.div(block, tilesM), tilesN), stage.tileN);
  ownRow = b.mul(b.div(thread, threadsN), stage.registerM);
  ownColumn = b.rem(thread, threadsN);

  size_t sumCount = stage.registerM * stage.registerN / quad;
  SmallVector<Value> state(
      sumCount, b.constant(VectorType::get(quad, b.getF32Type()), 0));
  state.append(fetch(origin, b.index(0)));
  state = b.loop(b.index(divideCeilSigned(c.k.size(), stage.tileK)), state,
                 [&](Value step, ValueRange carried) {
                   Value side = b.rem(step, 2);
                   publish(carried.drop_front(sumCount), side);
                   gpu::BarrierOp::create(b);
                   SmallVector<Value> fetched =
                       fetch(origin, b.mul(b.add(step, 1), stage.tileK));
                   SmallVector<Value> next =
                       multiply(carried.take_front(sumCount), side);
                   next.append(fetched);
                   return next;
                 });
  finish(origin, ArrayRef(state).take_front(sumCount));
}

EmittedKernel bench::emitForGpu(const IndexKernel &kernel, const Plan &plan,
                                const std::optional<Contraction> &contraction) {
  if (plan.stage && contraction) {
    StagedGpuEmitter emitter(kernel, *plan.stage, *contraction);
    emitter.emit();
    return emitter.take();
  }
  GpuEmitter emitter(kernel);
  emitter.emitSplit(plan.split);
  return emitter.take();
}
