//===- TensorCores.cpp ----------------------------------------------------===//
//
// Staged products on tensor cores.
//
// Both tiles lie in shared memory as [row or column][k], in chunks of 16 bytes
// that are swizzled, so that the rows of a matrix fall into different banks.
// The copies for later steps are under way while one step is multiplied.
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"
#include "GpuEmitter.h"
#include "Ptx.h"
#include "Strides.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::bench;

namespace {
class TensorCoreEmitter : public TiledGpuEmitter {
public:
  using TiledGpuEmitter::TiledGpuEmitter;

private:
  static constexpr int64_t chunkBytes = 16, alignment = 1024;

  struct Tile {
    Value operand;
    const RangeSet *axis;
    int64_t width;
    bool isAlongK;
    /// In bytes, within a stage.
    int64_t offset;
    Value first;
    /// The load to copy from asynchronously, if there is one.
    uop::LoadAtOp load;
  };

  void emitMain() override;
  Tile describe(Value operand, const RangeSet &axis, int64_t width,
                bool isAlongK, int64_t offset, Value first) const;
  Value toWord(Value counter) {
    return b.indexType.getWidth() == 32
               ? counter
               : arith::TruncIOp::create(b, b.getI32Type(), counter);
  }
  Value addressOf(const Tile &tile, Value step, Value row, Value chunk);
  Value packWord(const Tile &tile, const Point &point, Value k);
  void copyChunkAsync(const Tile &tile, const Point &point, Value k,
                      Value address);
  void copyTiles(const Point &origin, Value step);
  SmallVector<Value> loadFragment(const Tile &tile, Value step, Value row,
                                  int64_t chunk);
  SmallVector<Value> multiply(ValueRange sums, Value step);
  void finishTile(const Point &origin, ValueRange sums);

  TensorCoreAction cores = plan.tensorCore.value_or(TensorCoreAction());
  Type type = matchNarrow(c.a).value_or(NarrowOperand()).type;
  int64_t perWord = type.isF32() ? 1 : 2, perChunk = 4 * perWord,
          chunks = stage.tileK / perChunk, rowBytes = chunks * chunkBytes;
  int64_t stageBytes = (stage.tileM + stage.tileN) * rowBytes;
  Tile tileA{}, tileB{};
  Value base, warpRow, warpColumn;
};
} // namespace

TensorCoreEmitter::Tile
TensorCoreEmitter::describe(Value operand, const RangeSet &axis, int64_t width,
                            bool isAlongK, int64_t offset, Value first) const {
  auto load = matchNarrow(operand)
                  .value_or(NarrowOperand{operand})
                  .source.getDefiningOp<uop::LoadAtOp>();
  bool isAsync = cores.copiesAsync && isAlongK &&
                 uop::RangeOp(c.k.ranges.back()).getExtent() % perChunk == 0;
  return {
      operand, &axis, width, isAlongK, offset, first, isAsync ? load : nullptr};
}

Value TensorCoreEmitter::addressOf(const Tile &tile, Value step, Value row,
                                   Value chunk) {
  Value swizzled =
      b.binary<arith::XOrIOp>(chunk, b.rem(b.div(row, 128 / rowBytes), chunks));
  Value offset = b.mulAdd(b.rem(step, cores.stages), stageBytes,
                          b.mulAdd(row, rowBytes, b.mul(swizzled, chunkBytes)));
  return b.add(base, toWord(b.add(offset, tile.offset)));
}

Value TensorCoreEmitter::packWord(const Tile &tile, const Point &point,
                                  Value k) {
  if (type.isF32())
    return arith::BitcastOp::create(b, b.getI32Type(),
                                    emitTerm(point, tile.operand, k));
  auto half = [&](int64_t index) -> Value {
    return arith::ExtUIOp::create(
        b, b.getI32Type(),
        toStorage(b, emitTerm(point, tile.operand, b.add(k, index)), type));
  };
  Value low = half(0);
  return b.binary<arith::OrIOp>(
      low, b.binary<arith::ShLIOp>(half(1), b.constant(b.getI32Type(), 16)));
}

// Testing at run time that a chunk is one aligned run serves any index
// expression. A simplified one needs no test.
void TensorCoreEmitter::copyChunkAsync(const Tile &tile, const Point &point,
                                       Value k, Value address) {
  uop::LoadAtOp load = tile.load;
  uop::RangeOp fastest = c.k.ranges.back();
  Point start =
      point.at(c.k, b.mul(b.min(b.div(k, perChunk), c.k.size() / perChunk - 1),
                          perChunk));
  Value index = start.emit(load.getIndex()),
        gate = load.getGate() ? start.emit(load.getGate()) : Value();
  auto copy = [&] {
    Value isRead = gate ? b.binary<arith::AndIOp>(gate, b.less(k, c.k.size()))
                        : b.less(k, c.k.size());
    auto wide = [&](Value value) -> Value {
      return arith::IndexCastOp::create(b, b.getI64Type(), value);
    };
    Value buffer = wide(memref::ExtractAlignedPointerAsIndexOp::create(
        b, start.emit(load.getBuffer())));
    Value offset = b.binary<arith::MulIOp>(
        wide(b.toIndex(b.select(isRead, index, b.index(0)))),
        b.constant(b.getI64Type(), chunkBytes / perChunk));
    ptx::copyAsync(b, address, b.add(buffer, offset),
                   b.select(isRead, b.constant(b.getI32Type(), chunkBytes),
                            b.constant(b.getI32Type(), 0)));
    return Value();
  };
  if (readsAlignedRuns(kernel, load, fastest, perChunk)) {
    copy();
    return;
  }
  auto equal = [&](Value x, Value y) {
    return b.binary<arith::CmpIOp>(x, y, arith::CmpIPredicate::eq);
  };
  Value isRun = equal(b.rem(index, perChunk), b.index(0));
  for (int64_t offset = 1; offset < perChunk; ++offset) {
    Point next = start.moved(fastest, b.add(start.emit(fastest), offset));
    isRun = b.binary<arith::AndIOp>(
        isRun, equal(next.emit(load.getIndex()), b.add(index, offset)));
    if (gate)
      isRun = b.binary<arith::AndIOp>(isRun,
                                      equal(next.emit(load.getGate()), gate));
  }
  b.ifElse(isRun, copy, [&] {
    b.loop(b.index(4), [&](Value word) {
      ptx::storeShared(b, b.add(address, toWord(b.mul(word, 4))),
                       packWord(tile, point, b.mulAdd(word, perWord, k)));
    });
    return Value();
  });
}

void TensorCoreEmitter::copyTiles(const Point &origin, Value step) {
  b.ifThen(b.less(step, steps), [&] {
    for (const Tile *tile : {&tileA, &tileB}) {
      for (int64_t done = 0; done < tile->width * chunks; done += threads) {
        // Neighbouring threads read neighbouring memory.
        Value own = b.add(thread, done);
        Value row =
                  tile->isAlongK ? b.div(own, chunks) : b.rem(own, tile->width),
              chunk =
                  tile->isAlongK ? b.rem(own, chunks) : b.div(own, tile->width);
        Value k = b.mulAdd(step, stage.tileK,
                           b.mulAdd(chunk, perChunk, firstK)),
              address = addressOf(*tile, step, row, chunk);
        Point point = origin.at(*tile->axis, b.add(tile->first, row));
        if (tile->load)
          copyChunkAsync(*tile, point, k, address);
        else
          ptx::storeShared(
              b, address,
              llvm::map_to_vector(llvm::seq(int64_t(4)), [&](int64_t word) {
                return packWord(*tile, point, b.add(k, word * perWord));
              }));
      }
    }
  });
  ptx::commitCopies(b);
}

/// Sixteen rows or columns by two chunks.
SmallVector<Value> TensorCoreEmitter::loadFragment(const Tile &tile, Value step,
                                                   Value row, int64_t chunk) {
  SmallVector<Value> words = ptx::loadMatrices(
      b, addressOf(tile, step, b.add(row, b.rem(thread, 16)),
                   b.add(b.rem(b.div(thread, 16), 2), chunk)));
  // An asynchronous copy cannot round, and `mma` would truncate.
  for (Value &word : words)
    word = tile.load && type.isF32() ? ptx::roundToTf32(b, word) : word;
  return words;
}

// A thread's sums are as [16 rows][8 columns][4].
SmallVector<Value> TensorCoreEmitter::multiply(ValueRange initial, Value step) {
  if (cores.usesWarpgroups)
    return ptx::wgmma(
        b, type,
        addressOf(tileA, step, b.mul(b.div(thread, 128), 64), b.index(0)),
        addressOf(tileB, step, b.index(0), b.index(0)), initial);
  SmallVector<Value> sums(initial);
  for (int64_t chunk = 0; chunk < chunks; chunk += 2) {
    SmallVector<std::array<Value, 2>> columns;
    for (int64_t column = 0; column < stage.registerN; column += 16) {
      SmallVector<Value> words =
          loadFragment(tileB, step, b.add(warpColumn, column), chunk);
      columns.append({{words[0], words[2]}, {words[1], words[3]}});
    }
    Value *next = sums.begin();
    for (int64_t row = 0; row < stage.registerM; row += 16) {
      SmallVector<Value> rows =
          loadFragment(tileA, step, b.add(warpRow, row), chunk);
      for (ArrayRef<Value> pair : columns)
        next =
            llvm::copy(ptx::mma(b, type, rows, pair, ArrayRef(next, 4)), next);
    }
  }
  return sums;
}

// Lane l has two neighbouring columns from 2 * (l % 4), in rows l / 4 and l / 4
// + 8.
void TensorCoreEmitter::finishTile(const Point &origin, ValueRange sums) {
  Value ownRow = b.add(warpRow, b.div(b.rem(thread, 32), 4)),
        ownColumn = b.mulAdd(b.rem(thread, 4), 2, warpColumn);
  auto count = llvm::seq(stage.registerN / 4);
  auto columns = llvm::map_to_vector(count, [&](int64_t index) {
    return b.add(ownColumn, index / 2 * 8 + index % 2);
  });
  for (int64_t row = 0; row < stage.registerM / 8; ++row) {
    ValueRange own =
        sums.drop_front(row / 2 * stage.registerN / 2 + row % 2 * 2);
    finishRow(origin, b.add(ownRow, 8 * row), columns,
              llvm::map_to_vector(count, [&](int64_t index) {
                return own[index / 2 * 4 + index % 2];
              }));
  }
}

void TensorCoreEmitter::emitMain() {
  Point origin = beginTile({});
  result.binary.launches.back().dynamicSharedBytes =
      cores.stages * stageBytes + alignment;
  tileA = describe(c.a, c.m, stage.tileM, stage.aAlongK, 0, firstRow);
  tileB = describe(c.b, c.n, stage.tileN, stage.bAlongK, stage.tileM * rowBytes,
                   firstColumn);
  auto space =
      gpu::AddressSpaceAttr::get(b.getContext(), gpu::AddressSpace::Workgroup);
  Value memory = gpu::DynamicSharedMemoryOp::create(
      b,
      MemRefType::get(ShapedType::kDynamic, b.getI8Type(), AffineMap(), space));
  base = arith::IndexCastOp::create(
      b, b.getI32Type(),
      memref::ExtractAlignedPointerAsIndexOp::create(b, memory));
  base = b.binary<arith::AndIOp>(
      b.add(base, b.constant(b.getI32Type(), alignment - 1)),
      b.constant(b.getI32Type(), -alignment));
  Value warp = b.div(thread, 32);
  warpRow = b.mul(b.div(warp, stage.tileN / stage.registerN), stage.registerM);
  warpColumn =
      b.mul(b.rem(warp, stage.tileN / stage.registerN), stage.registerN);

  b.loop(b.index(cores.stages - 1),
         [&](Value step) { copyTiles(origin, step); });
  SmallVector<Value> zeros(stage.registerM * stage.registerN / 32,
                           b.constant(b.getF32Type(), 0));
  finishTile(origin,
             b.loop(b.index(steps), zeros, [&](Value step, ValueRange sums) {
               ptx::waitForCopies(b, cores.stages - 2);
               if (cores.usesWarpgroups)
                 ptx::fenceProxy(b);
               // Past this, the step's tiles are whole, and the last step's can
               // be replaced.
               gpu::BarrierOp::create(b);
               copyTiles(origin, b.add(step, cores.stages - 1));
               return multiply(sums, step);
             }));
}

EmittedKernel bench::emitForTensorCores(const IndexKernel &kernel,
                                        const Plan &plan,
                                        const Contraction &contraction) {
  return TensorCoreEmitter(kernel, plan, contraction).run();
}
