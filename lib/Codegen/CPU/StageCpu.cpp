//===- StageCpu.cpp -------------------------------------------------------===//
//
// Staged products on the CPU.
//
// For each chunk of K, a block multiplies each tile of rows of `a` with all of
// its panels of `b`. It packs those as it needs them, unless an earlier launch
// has packed the whole operand. That copy is in the order in which the blocks
// read it, so each multiplication can prefetch a share of what comes next.
//
//===----------------------------------------------------------------------===//

#include "../Strides.h"
#include "CpuEmitter.h"
#include "Panels.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::bench;
using llvm::divideCeilSigned;

namespace {
class StagedCpuEmitter : public CpuEmitter {
public:
  StagedCpuEmitter(const IndexKernel &kernel, const Plan &plan,
                   const StageAction &stage, const Contraction &c,
                   int64_t lanes);

private:
  /// Where a block is, and its buffers.
  struct Block {
    Point origin;
    Value batch, part, rowBlock, columnBlock;
    Value firstRow, firstColumn, rowTiles, panelCount;
    Value panels, sums, lines;
  };
  /// Floats to prefetch, of which `perTerm` are due with each term.
  struct Stream {
    Place place;
    int64_t perTerm;
  };

  void emitMain() override;
  Terms termsOf(Value number);
  void emitPacking(bool isA);

  void emitChunk(const Block &block, Value number, Value isFirst, Value isLast);
  void multiplyTile(int64_t vectors, Value terms, Place a, Place panel,
                    ArrayRef<Stream> streams, Place sums, Value isFirst);
  void prefetchTile(const Block &block, Value firstRow, Value firstColumn);
  void finishRows(const Block &block, Value firstRow, Place sums);

  const Contraction &c;
  bool packsA, packsB;
  int64_t rows, columns, tileM, tileN, chunk, chunks, chunksPerPart, rowBlocks,
      columnBlocks;
  Packer packer;
  size_t packedA = 0, packedB = 0;
};
} // namespace

StagedCpuEmitter::StagedCpuEmitter(const IndexKernel &kernel, const Plan &plan,
                                   const StageAction &stage,
                                   const Contraction &c, int64_t lanes)
    : CpuEmitter(kernel, plan, lanes), c(c),
      packsA(stage.packsA || stage.tileM == 0), packsB(stage.packsB),
      rows(stage.registerM), columns(stage.registerN),
      tileM(divideCeilSigned(stage.tileM > 0 ? stage.tileM : c.m.size(), rows) *
            rows),
      tileN(stage.tileN),
      chunk(stage.tileK > 0
                ? stage.tileK
                : divideCeilSigned(c.k.size(), parts * lanes) * lanes),
      chunks(divideCeilSigned(c.k.size(), chunk)),
      chunksPerPart(divideCeilSigned(chunks, parts)),
      rowBlocks(divideCeilSigned(c.m.size(), tileM)),
      columnBlocks(divideCeilSigned(c.n.size(), tileN)),
      packer(b, c, stage, lanes, chunk) {
  parts = divideCeilSigned(chunks, chunksPerPart);
}

Terms StagedCpuEmitter::termsOf(Value number) {
  if (chunks == 1)
    return {b.index(0), b.index(c.k.size())};
  Value first = b.mul(number, chunk);
  return {first, c.k.size() % chunk == 0
                     ? b.index(chunk)
                     : b.stepsFrom(first, chunk, c.k.size(), 1)};
}

/// A buffer of this many elements may have been written by another core, or
/// have left this one's caches.
static constexpr int64_t cachedFloats = 1 << 14;

static SmallVector<uop::LoadAtOp> findDistantLoads(Value value) {
  return llvm::filter_to_vector(
      findLoads(value, llvm::IsaPred<uop::ReduceOverOp>),
      [](uop::LoadAtOp load) {
        return load.getBuffer().getType().getNumElements() >= cachedFloats;
      });
}

// The copy is [batch][block][chunk][piece], where a piece is a tile of rows of
// `a`, or a panel of `b`.
void StagedCpuEmitter::emitPacking(bool isA) {
  int64_t blocks = isA ? rowBlocks : columnBlocks, tile = isA ? tileM : tileN,
          unit = isA ? rows : columns,
          floats = unit * (isA ? packer.pitch() : chunk),
          pieces = c.batch.size() * blocks * chunks * (tile / unit),
          span = unitsPerBlock(pieces, floats);
  Entry entry = addLaunch(isA ? "pack_a" : "pack_b",
                          divideCeilSigned(pieces, span), packer.lineFloats());
  Launch::Packing packing{isA ? packedA : packedB};
  for (uop::LoadAtOp load :
       findLoads(isA ? c.a : c.b, llvm::IsaPred<uop::ReduceOverOp>))
    packing.inputs.push_back(
        cast<BlockArgument>(load.getBuffer()).getArgNumber());
  result.binary.launches.back().packing = packing;

  Value first = b.mul(entry.block, span);
  b.loop(b.stepsFrom(first, span, pieces, 1), [&](Value counter) {
    Value rest = b.add(first, counter);
    Place to{scratch[packing.scratch], b.mul(rest, floats)};
    Value position = b.mul(b.takeDigit(rest, tile / unit), unit);
    Terms terms = termsOf(b.takeDigit(rest, chunks));
    position = b.mulAdd(b.takeDigit(rest, blocks), tile, position);
    Point origin = entry.origin.at(c.batch, rest);
    if (isA)
      packer.packRows(origin, position, terms, to);
    else
      packer.packPanel(origin, position, terms, to, entry.temporaries.front());
  });
}

void StagedCpuEmitter::multiplyTile(int64_t vectors, Value terms, Place a,
                                    Place panel, ArrayRef<Stream> streams,
                                    Place sums, Value isFirst) {
  constexpr int64_t unrolled = 4, mostLines = 4;
  auto addTerms = [&](Value k, int64_t count, ValueRange carried) {
    Value atA = b.toIndex(b.add(a.start, k)),
          atB = b.toIndex(b.mulAdd(k, columns, panel.start));
    SmallVector<Value> next(carried);
    for (int64_t term = 0; term < count; ++term) {
      auto line = llvm::map_to_vector(llvm::seq(vectors), [&](int64_t vector) {
        return b.loadAligned(panel.buffer,
                             b.offset(atB, term * columns + vector * lanes),
                             lanes);
      });
      for (int64_t row = 0; row < rows; ++row) {
        Value scalar = b.loadAligned(
            a.buffer, b.offset(atA, row * packer.pitch() + term), 1);
        for (auto [vector, sum] : llvm::zip_equal(
                 line, MutableArrayRef(next).slice(row * vectors, vectors)))
          sum = b.multiplyAdd(scalar, vector, sum);
      }
    }
    return next;
  };
  Value zero = b.constant(VectorType::get(lanes, b.getF32Type()), 0),
        rounds = b.div(terms, unrolled);
  SmallVector<Value> totals =
      b.loop(rounds, SmallVector<Value>(rows * vectors, zero),
             [&](Value round, ValueRange carried) {
               Value k = b.mul(round, unrolled);
               for (auto [place, perTerm] : streams) {
                 Value at = b.toIndex(b.mulAdd(k, perTerm, place.start));
                 for (int64_t ahead = 0;
                      ahead < std::min(unrolled * perTerm,
                                       mostLines * floatsPerCacheLine);
                      ahead += floatsPerCacheLine)
                   b.prefetch(place.buffer, b.offset(at, ahead));
               }
               return addTerms(k, unrolled, carried);
             });
  if (c.k.size() % unrolled != 0)
    totals = b.loop(
        b.rem(terms, unrolled), totals, [&](Value term, ValueRange carried) {
          return addTerms(b.mulAdd(rounds, unrolled, term), 1, carried);
        });

  // Earlier chunks are added last. If the loop started from them, it would need
  // one more register, and LLVM would keep a sum on the stack.
  Value corner = b.toIndex(sums.start);
  auto store = [&](bool adds) {
    for (auto [index, total] : llvm::enumerate(totals)) {
      auto row = int64_t(index) / vectors, vector = int64_t(index) % vectors;
      Value at = b.offset(corner, row * tileN + vector * lanes);
      b.storeAligned(adds ? b.binary<arith::AddFOp>(
                                total, b.loadAligned(sums.buffer, at, lanes))
                          : total,
                     sums.buffer, at);
    }
    return Value();
  };
  if (chunksPerPart == 1)
    store(false);
  else
    b.ifElse(
        isFirst, [&] { return store(false); }, [&] { return store(true); });
}

/// The epilogue's outputs and residuals arrive while the tile is multiplied.
void StagedCpuEmitter::prefetchTile(const Block &block, Value firstRow,
                                    Value firstColumn) {
  if (parts > 1 || kernel.outputs.size() < cachedFloats)
    return;
  uop::StoreAtOp store = kernel.store;
  SmallVector<Operation *> accesses{store};
  llvm::append_range(accesses, findDistantLoads(store.getValue()));
  for (int64_t column = 0; column < columns; column += floatsPerCacheLine) {
    Point inColumns =
        packer.atColumns(block.origin, b.add(firstColumn, column));
    b.loop(b.index(rows), [&](Value row) {
      Point point = inColumns.at(c.m, b.add(firstRow, row));
      for (Operation *access : accesses)
        point.prefetch(access);
    });
  }
}

// Loops over sums in memory keep one copy of the epilogue, which compiles fast.
void StagedCpuEmitter::finishRows(const Block &block, Value firstRow,
                                  Place sums) {
  Value vectors = b.stepsFrom(block.firstColumn, tileN, c.n.size(), lanes);
  b.loop(b.stepsFrom(firstRow, rows, c.m.size(), 1), [&](Value row) {
    Point inRow = block.origin.at(c.m, b.add(firstRow, row));
    Value start = b.mulAdd(row, tileN, sums.start);
    b.loop(vectors, [&](Value vector) {
      Value column = b.mul(vector, lanes);
      finish(packer.atColumns(inRow, b.add(block.firstColumn, column)),
             b.loadAligned(sums.buffer, b.add(start, column), lanes),
             block.part);
    });
  });
}

void StagedCpuEmitter::emitChunk(const Block &block, Value number,
                                 Value isFirst, Value isLast) {
  Terms terms = termsOf(number);
  auto startOfPiece = [&](int64_t blocks, Value own, int64_t floats) {
    return b.mul(b.mulAdd(b.mulAdd(block.batch, blocks, own), chunks, number),
                 floats);
  };
  int64_t tileFloats = rows * packer.pitch(), panelFloats = columns * chunk,
          tiles = tileM / rows, panelsPerBlock = tileN / columns;
  Place lines{block.lines, b.index(0)}, panels{block.panels, b.index(0)};
  if (packsA)
    lines = {scratch[packedA],
             startOfPiece(rowBlocks, block.rowBlock, tiles * tileFloats)};
  if (packsB)
    panels = {scratch[packedB], startOfPiece(columnBlocks, block.columnBlock,
                                             panelsPerBlock * panelFloats)};
  else
    b.loop(block.panelCount, [&](Value panel) {
      packer.packPanel(block.origin,
                       b.mulAdd(panel, columns, block.firstColumn), terms,
                       {block.panels, b.mul(panel, panelFloats)}, block.lines);
    });

  // Rows outermost: a tile of `a` stays in L1, and outputs are written in runs.
  b.loop(block.rowTiles, [&](Value tile) {
    Value firstRow = b.mulAdd(tile, rows, block.firstRow);
    Place a = lines,
          sums{block.sums,
               chunksPerPart == 1 ? b.index(0) : b.mul(tile, rows * tileN)};
    if (packsA)
      a.start = b.mulAdd(tile, tileFloats, a.start);
    else
      packer.packRows(block.origin, firstRow, terms, a);
    b.loop(block.panelCount, [&](Value panel) {
      SmallVector<Stream, 2> streams;
      auto follow = [&](Place current, int64_t floats, Value turn,
                        int64_t turns) {
        int64_t perTerm = divideCeilSigned(floats, turns * chunk);
        streams.push_back(
            {{current.buffer,
              b.mulAdd(turn, perTerm * chunk, b.add(current.start, floats))},
             perTerm});
      };
      if (packsA)
        follow(a, tileFloats, panel, panelsPerBlock);
      if (packsB)
        follow(panels, panelsPerBlock * panelFloats,
               b.mulAdd(tile, panelsPerBlock, panel), tiles * panelsPerBlock);
      Value column = b.mul(panel, columns),
            firstColumn = b.add(block.firstColumn, column);
      // After a block's last chunk comes the first of the next block.
      if (!packsB) {
        Value next = b.add(number, 1);
        packer.prefetchPanel(block.origin, findDistantLoads(c.b),
                             b.mulAdd(b.div(next, chunks), tileN, firstColumn),
                             b.mul(b.rem(next, chunks), chunk), tile, tiles);
      }
      b.ifThen(isLast, [&] { prefetchTile(block, firstRow, firstColumn); });
      auto multiply = [&](int64_t vectors) {
        multiplyTile(
            vectors, terms.count, a,
            {panels.buffer, b.mulAdd(panel, panelFloats, panels.start)},
            streams, {sums.buffer, b.add(sums.start, column)}, isFirst);
        return Value();
      };
      // The last panel may have fewer vectors.
      int64_t vectors = columns / lanes,
              last = (divideCeilSigned(c.n.size(), lanes) - 1) % vectors + 1;
      if (last == vectors)
        multiply(vectors);
      else
        b.ifElse(
            b.less(firstColumn, c.n.size() / columns * columns),
            [&] { return multiply(vectors); }, [&] { return multiply(last); });
    });
    b.ifThen(isLast, [&] { finishRows(block, firstRow, sums); });
  });
}

void StagedCpuEmitter::emitMain() {
  reservePartials();
  int64_t pieces = c.batch.size() * chunks;
  if (packsA)
    packedA = addScratch(pieces * rowBlocks * tileM * packer.pitch());
  if (packsB)
    packedB = addScratch(pieces * columnBlocks * tileN * chunk);
  if (packsA)
    emitPacking(/*isA=*/true);
  if (packsB)
    emitPacking(/*isA=*/false);

  Entry entry = addLaunch(
      "kernel", c.batch.size() * parts * rowBlocks * columnBlocks,
      {packsB ? lanes : chunk * tileN,
       (chunksPerPart > 1 ? tileM : rows) * tileN, packer.lineFloats()});
  Value position = entry.block,
        columnBlock = b.takeDigit(position, columnBlocks),
        rowBlock = b.takeDigit(position, rowBlocks),
        part = b.takeDigit(position, parts), firstRow = b.mul(rowBlock, tileM),
        firstColumn = b.mul(columnBlock, tileN);
  Block block{entry.origin.at(c.batch, position),
              position,
              part,
              rowBlock,
              columnBlock,
              firstRow,
              firstColumn,
              b.stepsFrom(firstRow, tileM, c.m.size(), rows),
              b.stepsFrom(firstColumn, tileN, c.n.size(), columns),
              entry.temporaries[0],
              entry.temporaries[1],
              entry.temporaries[2]};

  if (chunksPerPart == 1)
    return emitChunk(block, part, nullptr, nullptr);
  Value first = b.mul(part, chunksPerPart),
        count = b.stepsFrom(first, chunksPerPart, chunks, 1);
  b.loop(count, [&](Value index) {
    Value isFirst = b.less(index, 1),
          isLast = b.less(b.add(count, b.mul(index, -1)), 2);
    emitChunk(block, b.add(first, index), isFirst, isLast);
  });
}

EmittedKernel bench::emitStagedForCpu(const IndexKernel &kernel,
                                      const Plan &plan,
                                      const Contraction &contraction,
                                      int64_t lanes) {
  assert(plan.stage && "the plan stages nothing");
  return StagedCpuEmitter(kernel, plan, plan.stage.value_or(StageAction()),
                          contraction, lanes)
      .run();
}
