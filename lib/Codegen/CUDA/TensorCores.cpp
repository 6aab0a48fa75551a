//===- TensorCores.cpp ----------------------------------------------------===//
//
// Staged products on tensor cores.
//
// Both tiles lie in shared memory as [row or column][k], in chunks of 16 bytes
// that are swizzled, so that the rows of a matrix fall into different banks.
// The copies for later steps are under way while one step is multiplied.
//
//===----------------------------------------------------------------------===//

#include "../Arithmetic.h"
#include "../Strides.h"
#include "Ptx.h"
#include "TiledEmitter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace mlir::bench;
using ptx::SharedAddress;

namespace {
class TensorCoreEmitter : public TiledGpuEmitter {
public:
  using TiledGpuEmitter::TiledGpuEmitter;

private:
  static constexpr int64_t chunkBytes = 16, warpSize = 32;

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
  /// `slot` is where a stage starts, from `base`. The row is `row + rowsOn`.
  SharedAddress addressOf(const Tile &tile, Value slot, Value row,
                          int64_t rowsOn, Value chunk);
  Value columnIn(Value row);
  Value packWord(const Tile &tile, const Point &point, Value step,
                 Value offset);
  void copyChunkAsync(const Tile &tile, const Point &point, Value step,
                      Value offset, SharedAddress address);
  /// The first row of `tile` that this thread copies, and its chunk in each.
  std::pair<Value, Value> shareOf(const Tile &tile);
  void copyTile(const Tile &tile, const Point &origin, Value step, Value slot);
  void copyTiles(const Point &origin, Value step, Value slot);
  void roundTile(const Tile &tile, Value slot);
  SmallVector<Value> multiply(ValueRange sums, Value slot);
  void finishSums(const Point &origin, ValueRange sums);

  TensorCoreAction cores = plan.tensorCore.value_or(TensorCoreAction());
  Type type = matchNarrow(c.a).value_or(NarrowOperand()).type;
  int64_t perWord = type.isF32() ? 1 : 2, perChunk = 4 * perWord,
          chunks = stage.tileK / perChunk, rowBytes = chunks * chunkBytes;
  int64_t stageBytes = (stage.tileM + stage.tileN) * rowBytes;
  /// The neighbouring columns that a thread finishes together.
  int64_t runLength = longestRun(stage.registerN % 32 == 0 ? 8 : 4);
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

SharedAddress TensorCoreEmitter::addressOf(const Tile &tile, Value slot,
                                           Value row, int64_t rowsOn,
                                           Value chunk) {
  // The swizzle repeats every eight rows, so those go into the constant.
  row = b.add(row, rowsOn % 8);
  Value swizzled =
      b.binary<arith::XOrIOp>(chunk, b.rem(b.div(row, 128 / rowBytes), chunks));
  Value own = toWord(b.mulAdd(row, rowBytes, b.mul(swizzled, chunkBytes)));
  return {b.add(b.add(base, own), toWord(slot)),
          tile.offset + rowsOn / 8 * 8 * rowBytes};
}

// Lane l gets the sums for rows 2 * (l % 4) and the next, of each eight rows of
// B's tile. Filling that tile out of order makes them a run of the output.
Value TensorCoreEmitter::columnIn(Value row) {
  if (runLength <= 2)
    return row;
  Value inPair = b.takeDigit(row, 2), lane = b.takeDigit(row, 4),
        pair = b.takeDigit(row, runLength / 2);
  return b.mulAdd(b.mulAdd(row, 4, lane), runLength, b.mulAdd(pair, 2, inPair));
}

Value TensorCoreEmitter::packWord(const Tile &tile, const Point &point,
                                  Value step, Value offset) {
  Value source = matchNarrow(tile.operand).value_or(NarrowOperand()).source;
  auto load = type.isF32() ? nullptr : source.getDefiningOp<uop::LoadAtOp>();
  // Storing rounds an f32 as a cast to `type` would, and does two at a time.
  auto cast = source.getDefiningOp<uop::CastOp>();
  Value operand = !type.isF32() && cast && cast.getInput().getType().isF32()
                      ? cast.getInput()
                      : tile.operand;
  SmallVector<Value> terms;
  for (int64_t index = 0; index < perWord; ++index) {
    Term term = termAt(point, step, b.add(offset, index));
    terms.push_back(load ? emitStored(term, load) : emitTerm(term, operand));
  }
  Value word = b.pack(terms);
  return LLVM::BitcastOp::create(b, b.getI32Type(),
                                 load ? word : toStorage(b, word, type));
}

// Testing at run time that a chunk is one aligned run serves any index
// expression. A simplified one needs no test.
void TensorCoreEmitter::copyChunkAsync(const Tile &tile, const Point &point,
                                       Value step, Value offset,
                                       SharedAddress address) {
  uop::LoadAtOp load = tile.load;
  uop::RangeOp fastest = c.k.ranges.back();
  Term start = termAt(point, step, offset, perChunk);
  auto copy = [&] {
    // A copy that reads nothing still gets a valid address.
    Value source = emitAddress(start.point, load),
          isRead = emitGate(start, load);
    if (isRead)
      source = b.select(
          isRead, source,
          ptx::globalAddress(b, start.point.emit(load.getBuffer()), {}));
    ptx::copyAsync(b, address, source, isRead);
    return Value();
  };
  if (readsAlignedRuns(kernel, load, c.k, perChunk)) {
    copy();
    return;
  }
  Value index = start.point.emit(load.getIndex()),
        gate = load.getGate() ? start.point.emit(load.getGate()) : Value();
  auto equal = [&](Value x, Value y) {
    return b.binary<arith::CmpIOp>(x, y, arith::CmpIPredicate::eq);
  };
  Value isRun = equal(b.rem(index, perChunk), b.index(0));
  for (int64_t along = 1; along < perChunk; ++along) {
    Point next =
        start.point.moved(fastest, b.add(start.point.emit(fastest), along));
    isRun =
        b.both(isRun, equal(next.emit(load.getIndex()), b.add(index, along)));
    if (gate)
      isRun = b.both(isRun, equal(next.emit(load.getGate()), gate));
  }
  b.ifElse(isRun, copy, [&] {
    b.loop(b.index(4), [&](Value word) {
      ptx::storeShared(
          b, {b.add(address.base, toWord(b.mul(word, 4))), address.offset},
          packWord(tile, point, step, b.mulAdd(word, perWord, offset)));
    });
    return Value();
  });
}

// Neighbouring threads read neighbouring memory. A thread takes the same chunk
// of several rows, which share the arithmetic for its terms.
std::pair<Value, Value> TensorCoreEmitter::shareOf(const Tile &tile) {
  int64_t rows = threads / chunks;
  if (tile.isAlongK)
    return {b.div(thread, chunks), b.rem(thread, chunks)};
  return {b.rem(thread, rows), b.div(thread, rows)};
}

void TensorCoreEmitter::copyTile(const Tile &tile, const Point &origin,
                                 Value step, Value slot) {
  auto [row, chunk] = shareOf(tile);
  Value offset = b.mul(chunk, perChunk);
  for (int64_t done = 0; done < tile.width; done += threads / chunks) {
    SharedAddress address = addressOf(tile, slot, row, done, chunk);
    Value own = b.add(row, done);
    Point point = origin.at(
        *tile.axis, b.add(tile.first, &tile == &tileB ? columnIn(own) : own));
    if (tile.load) {
      copyChunkAsync(tile, point, step, offset, address);
      continue;
    }
    SmallVector<Value> words;
    for (int64_t term = 0; term < perChunk; term += perWord)
      words.push_back(packWord(tile, point, step, b.add(offset, term)));
    ptx::storeShared(b, address, words);
  }
}

void TensorCoreEmitter::copyTiles(const Point &origin, Value step, Value slot) {
  b.ifThen(b.less(step, steps), [&] {
    copyTile(tileA, origin, step, slot);
    copyTile(tileB, origin, step, slot);
  });
  NVVM::CpAsyncCommitGroupOp::create(b);
}

// An asynchronous copy cannot round, and tensor cores would truncate. So each
// thread rounds the chunks that it has copied, once they have arrived.
void TensorCoreEmitter::roundTile(const Tile &tile, Value slot) {
  uop::LoadAtOp load = tile.load;
  if (!load || !type.isF32() || uop::holdsTf32(load.getBuffer()))
    return;
  auto [row, chunk] = shareOf(tile);
  for (int64_t done = 0; done < tile.width; done += threads / chunks)
    ptx::roundSharedToTf32(b, addressOf(tile, slot, row, done, chunk));
}

// A thread's sums are as [16 rows][8 columns][4].
SmallVector<Value> TensorCoreEmitter::multiply(ValueRange initial, Value slot) {
  if (cores.usesWarpgroups) {
    Value rows = b.mulAdd(b.div(thread, 4 * warpSize), 64 * rowBytes, slot);
    return ptx::wgmma(b, type, b.add(base, toWord(rows)),
                      b.add(base, toWord(b.add(slot, tileB.offset))), initial);
  }
  // `ldmatrix` takes sixteen lines by two chunks. Its results are in the order
  // in which `mma` needs them, in neighbouring registers, if A's matrices go
  // down the rows first, and B's along K.
  Value position = thread, line = b.takeDigit(position, 8),
        minor = b.takeDigit(position, 2), major = b.takeDigit(position, 2);
  Value rowOfA = b.add(warpRow, b.mulAdd(minor, 8, line)),
        rowOfB = b.add(warpColumn, b.mulAdd(major, 8, line));
  SmallVector<Value> sums(initial);
  for (int64_t chunk = 0; chunk < chunks; chunk += 2) {
    SmallVector<Value> columns;
    for (int64_t column = 0; column < stage.registerN; column += 16)
      columns.append(ptx::loadMatrices(
          b, addressOf(tileB, slot, rowOfB, column, b.add(minor, chunk))));
    Value *next = sums.begin();
    for (int64_t row = 0; row < stage.registerM; row += 16) {
      SmallVector<Value> rows = ptx::loadMatrices(
          b, addressOf(tileA, slot, rowOfA, row, b.add(major, chunk)));
      for (size_t pair = 0; pair < columns.size(); pair += 2)
        next = llvm::copy(ptx::mma(b, type, rows, ArrayRef(&columns[pair], 2),
                                   ArrayRef(next, 4)),
                          next);
    }
  }
  return sums;
}

// Lane l has rows l / 4 and l / 4 + 8 of each sixteen. Four lanes have four
// neighbouring runs, or without runs four neighbouring pairs.
void TensorCoreEmitter::finishSums(const Point &origin, ValueRange sums) {
  int64_t width = std::max<int64_t>(runLength, 2), perRow = stage.registerN / 4;
  Value ownRow = b.add(warpRow, b.div(b.rem(thread, warpSize), 4)),
        ownColumn = b.mulAdd(b.rem(thread, 4), width, warpColumn);
  SmallVector<Value> rows, runs, ordered;
  for (int64_t own = 0; own < perRow; own += runLength)
    runs.push_back(b.add(ownColumn, own / width * 4 * width + own % width));
  for (int64_t row = 0; row < stage.registerM / 8; ++row) {
    rows.push_back(b.add(ownRow, 8 * row));
    for (int64_t own = 0; own < perRow; ++own)
      ordered.push_back(
          sums[row / 2 * 2 * perRow + own / 2 * 4 + row % 2 * 2 + own % 2]);
  }
  finishTile(origin, rows, runs, ordered);
}

void TensorCoreEmitter::emitMain() {
  Point origin = beginTile({});
  tileA = describe(c.a, c.m, stage.tileM, stage.aAlongK, 0, firstRow);
  tileB = describe(c.b, c.n, stage.tileN, stage.bAlongK, stage.tileM * rowBytes,
                   firstColumn);
  int64_t allStages = cores.stages * stageBytes;
  int64_t &bytes = result.binary.launches.back().dynamicSharedBytes = allStages;
  base = ptx::dynamicSharedMemory(b);
  // `wgmma` swizzles the address itself, not the offset into a tile.
  if (constexpr int64_t alignment = 1024; cores.usesWarpgroups) {
    bytes += alignment;
    base = b.binary<arith::AndIOp>(
        b.add(base, b.constant(b.getI32Type(), alignment - 1)),
        b.constant(b.getI32Type(), -alignment));
  }
  Value warp = b.div(thread, warpSize);
  warpColumn =
      b.mul(b.takeDigit(warp, stage.tileN / stage.registerN), stage.registerN);
  warpRow = b.mul(warp, stage.registerM);

  b.loop(b.index(cores.stages - 1),
         [&](Value step) { copyTiles(origin, step, b.mul(step, stageBytes)); });
  // The loop carries the stage to multiply, the stage to fill, and the sums.
  SmallVector<Value> state{b.index(0), b.index(allStages - stageBytes)};
  state.append(stage.registerM * stage.registerN / warpSize,
               b.constant(b.getF32Type(), 0));
  state = b.loop(b.index(steps), state, [&](Value step, ValueRange carried) {
    Value full = carried[0], free = carried[1], after = b.add(full, stageBytes);
    NVVM::CpAsyncWaitGroupOp::create(b, cores.stages - 2);
    roundTile(tileA, full);
    roundTile(tileB, full);
    if (cores.usesWarpgroups)
      ptx::fenceProxy(b);
    // Past this, the step's tiles are whole, and the last step's can be
    // replaced.
    gpu::BarrierOp::create(b);
    copyTiles(origin, b.add(step, cores.stages - 1), free);
    SmallVector<Value> next{
        b.select(b.less(after, allStages), after, b.index(0)), full};
    next.append(multiply(carried.drop_front(2), full));
    return next;
  });
  finishSums(origin, ArrayRef(state).drop_front(2));
}

EmittedKernel bench::emitForTensorCores(const IndexKernel &kernel,
                                        const Plan &plan,
                                        const Contraction &contraction) {
  return TensorCoreEmitter(kernel, plan, contraction).run();
}
