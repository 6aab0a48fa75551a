//===- StageCpu.cpp -------------------------------------------------------===//
//
// Staged products on the CPU.
//
// For each chunk of K, a block packs panels of `b` as [k][column], and
// multiplies each tile of rows of `a`, as [row][k], with all of them. Without a
// `tileM`, an earlier launch packs all of `a`. Otherwise each tile is packed as
// it is needed.
//
//===----------------------------------------------------------------------===//

#include "CpuEmitter.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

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
    Value batch, part, firstRow, firstColumn, rowTiles, panelCount;
    Value panels, sums, lines;
  };
  /// A stretch of K.
  struct Chunk {
    Value first, count, isFirst, isLast;
  };

  void emitMain() override;
  /// Lines a little longer than a power of two do not fight over one cache set.
  int64_t pitchFor(int64_t length) const {
    return divideCeilSigned(length, 2 * lanes) * 2 * lanes + lanes;
  }
  void packLines(const Point &origin, Value operand, const RangeSet &axis,
                 Value first, int64_t count, const Chunk &span, Value buffer,
                 Value start, int64_t pitch);
  void packPanelAlongK(const Block &block, const Chunk &span, Value firstColumn,
                       Value start);
  void packPanel(const Block &block, const Chunk &span, Value firstColumn,
                 Value start);
  void emitChunk(const Block &block, const Chunk &span);
  SmallVector<Value> multiplyTile(ValueRange initial, Value terms,
                                  Value rowsOfA, Value startA, Value panels,
                                  Value startB);
  void finishTile(const Block &block, Value start, Value firstRow,
                  Value firstColumn);

  const Contraction &c;
  bool sharesA, bAlongK;
  int64_t rows, columns, tileM, tileN, chunk, chunksPerPart, pitchA;
  size_t packedA = 0;
};
} // namespace

StagedCpuEmitter::StagedCpuEmitter(const IndexKernel &kernel, const Plan &plan,
                                   const StageAction &stage,
                                   const Contraction &c, int64_t lanes)
    : CpuEmitter(kernel, plan, lanes), c(c), sharesA(stage.tileM == 0),
      bAlongK(stage.bAlongK), rows(stage.registerM), columns(stage.registerN),
      tileM(divideCeilSigned(sharesA ? c.m.size() : stage.tileM, rows) * rows),
      tileN(stage.tileN),
      chunk(stage.tileK > 0
                ? stage.tileK
                : divideCeilSigned(c.k.size(), parts * lanes) * lanes),
      chunksPerPart(divideCeilSigned(c.k.size(), parts * chunk)),
      pitchA(pitchFor(sharesA ? c.k.size() : chunk)) {
  parts = divideCeilSigned(c.k.size(), chunksPerPart * chunk);
}

/// Copies `span` of `count` rows or columns of an operand, each into a line.
void StagedCpuEmitter::packLines(const Point &origin, Value operand,
                                 const RangeSet &axis, Value first,
                                 int64_t count, const Chunk &span, Value buffer,
                                 Value start, int64_t pitch) {
  b.loop(b.index(count), [&](Value line) {
    Point point = origin.at(axis, b.add(first, line));
    b.loop(b.div(b.add(span.count, lanes - 1), lanes), [&](Value vector) {
      Value k = b.mul(vector, lanes),
            positions = b.consecutive(b.add(span.first, k), lanes);
      b.storeAligned(
          b.broadcastLike(point.at(c.k, positions).emit(operand), positions),
          buffer, b.mulAdd(line, pitch, b.add(start, k)));
    });
  });
}

/// Interleaving the two halves of the list, log2(n) times, transposes n
/// vectors.
static SmallVector<Value> transpose(KernelBuilder &b,
                                    SmallVector<Value> vectors) {
  auto n = int64_t(vectors.size());
  for (int64_t round = 1; round < n; round *= 2) {
    SmallVector<Value> next;
    for (int64_t index = 0; index < n; ++index) {
      auto mask = llvm::map_to_vector(llvm::seq(n), [&](int64_t lane) {
        return lane % 2 * n + lane / 2 + index % 2 * (n / 2);
      });
      next.push_back(vector::ShuffleOp::create(
          b, vectors[index / 2], vectors[index / 2 + n / 2], mask));
    }
    vectors = next;
  }
  return vectors;
}

void StagedCpuEmitter::packPanelAlongK(const Block &block, const Chunk &span,
                                       Value firstColumn, Value start) {
  int64_t pitch = pitchFor(chunk);
  b.loop(b.index(columns / lanes), [&](Value group) {
    Value column = b.mul(group, lanes);
    packLines(block.origin, c.b, c.n, b.add(firstColumn, column), lanes, span,
              block.lines, b.index(0), pitch);
    b.loop(b.div(b.add(span.count, lanes - 1), lanes), [&](Value square) {
      Value k = b.mul(square, lanes),
            corner = b.mulAdd(k, columns, b.add(start, column));
      auto lines = llvm::map_to_vector(llvm::seq(lanes), [&](int64_t line) {
        return b.loadAligned(block.lines, b.add(k, line * pitch), lanes);
      });
      for (auto [row, vector] :
           llvm::enumerate(transpose(b, {lines.begin(), lines.end()})))
        b.storeAligned(vector, block.panels,
                       b.add(corner, int64_t(row) * columns));
    });
  });
}

void StagedCpuEmitter::packPanel(const Block &block, const Chunk &span,
                                 Value firstColumn, Value start) {
  if (bAlongK)
    return packPanelAlongK(block, span, firstColumn, start);
  SmallVector<Value> positions;
  for (int64_t column = 0; column < columns; column += lanes)
    positions.push_back(b.consecutive(b.add(firstColumn, column), lanes));
  auto packRow = [&](const Point &point, Value k, ValueRange) {
    Value row = b.mulAdd(k, columns, start);
    for (auto [vector, position] : llvm::enumerate(positions))
      b.storeAligned(
          b.broadcastLike(point.at(c.n, position).emit(c.b), position),
          block.panels, b.add(row, int64_t(vector) * lanes));
    return SmallVector<Value>();
  };
  // A loop for each range needs no division, but can only cover all of K.
  if (chunk >= c.k.size())
    block.origin.forEach(
        llvm::map_to_vector(c.k.ranges,
                            [](uop::RangeOp range) -> Value { return range; }),
        {}, packRow);
  else
    b.loop(span.count, [&](Value k) {
      packRow(block.origin.at(c.k, b.add(span.first, k)), k, {});
    });
}

SmallVector<Value> StagedCpuEmitter::multiplyTile(ValueRange initial,
                                                  Value terms, Value rowsOfA,
                                                  Value startA, Value panels,
                                                  Value startB) {
  return b.loop(terms, initial, [&](Value k, ValueRange sums) {
    Value atA = b.add(startA, k), atB = b.mulAdd(k, columns, startB);
    SmallVector<Value> vectors, next;
    for (int64_t column = 0; column < columns; column += lanes)
      vectors.push_back(b.loadAligned(panels, b.add(atB, column), lanes));
    for (int64_t row = 0; row < rows; ++row) {
      Value scalar = b.loadAligned(rowsOfA, b.add(atA, row * pitchA), 1);
      for (Value vector : vectors)
        next.push_back(b.multiplyAdd(scalar, vector, sums[next.size()]));
    }
    return next;
  });
}

// Loops over sums in memory keep one copy of the epilogue, which compiles fast.
void StagedCpuEmitter::finishTile(const Block &block, Value start,
                                  Value firstRow, Value firstColumn) {
  b.loop(stepsFrom(firstColumn, columns, c.n.size(), lanes), [&](Value vector) {
    Value column = b.mul(vector, lanes);
    Point inColumn =
        block.origin.at(c.n, b.consecutive(b.add(firstColumn, column), lanes));
    b.loop(stepsFrom(firstRow, rows, c.m.size(), 1), [&](Value row) {
      Value sum = b.loadAligned(
          block.sums, b.mulAdd(row, columns, b.add(start, column)), lanes);
      finish(inColumn.at(c.m, b.add(firstRow, row)), sum, block.part);
    });
  });
}

void StagedCpuEmitter::emitChunk(const Block &block, const Chunk &span) {
  b.loop(block.panelCount, [&](Value panel) {
    packPanel(block, span, b.mulAdd(panel, columns, block.firstColumn),
              b.mul(panel, chunk * columns));
  });
  // Rows outermost: a tile of `a` stays in L1, and outputs are written in runs.
  b.loop(block.rowTiles, [&](Value tile) {
    Value firstRow = b.mulAdd(tile, rows, block.firstRow), startA = b.index(0);
    if (sharesA)
      startA =
          b.mulAdd(b.mulAdd(block.batch, tileM, firstRow), pitchA, span.first);
    else
      packLines(block.origin, c.a, c.m, firstRow, rows, span, block.lines,
                startA, pitchA);
    b.loop(block.panelCount, [&](Value panel) {
      bool isWhole = chunksPerPart == 1;
      Value start = isWhole ? b.index(0)
                            : b.mul(b.mulAdd(tile, tileN / columns, panel),
                                    rows * columns);
      SmallVector<Value> sums(
          rows * columns / lanes,
          b.constant(VectorType::get(lanes, b.getF32Type()), 0));
      for (auto [index, sum] : llvm::enumerate(sums))
        sum = isWhole
                  ? sum
                  : b.select(span.isFirst, sum,
                             b.loadAligned(block.sums,
                                           b.add(start, int64_t(index) * lanes),
                                           lanes));
      for (auto [index, sum] : llvm::enumerate(multiplyTile(
               sums, span.count, sharesA ? scratch[packedA] : block.lines,
               startA, block.panels, b.mul(panel, chunk * columns))))
        b.storeAligned(sum, block.sums, b.add(start, int64_t(index) * lanes));
      b.ifThen(span.isLast, [&] {
        finishTile(block, start, firstRow,
                   b.mulAdd(panel, columns, block.firstColumn));
      });
    });
  });
}

void StagedCpuEmitter::emitMain() {
  reservePartials();
  if (sharesA) {
    packedA = addScratch(c.batch.size() * tileM * pitchA);
    Entry entry = addLaunch("pack", c.batch.size() * tileM / rows);
    Value line = b.mul(entry.block, rows);
    packLines(entry.origin.at(c.batch, b.div(line, tileM)), c.a, c.m,
              b.rem(line, tileM), rows, {b.index(0), b.index(c.k.size())},
              scratch[packedA], b.mul(line, pitchA), pitchA);
  }

  int64_t rowBlocks = divideCeilSigned(c.m.size(), tileM),
          columnBlocks = divideCeilSigned(c.n.size(), tileN);
  Entry entry = addLaunch(
      "kernel", c.batch.size() * parts * rowBlocks * columnBlocks,
      {chunk * tileN, chunksPerPart > 1 ? tileM * tileN : rows * columns,
       std::max(rows, lanes) * pitchFor(chunk)});
  Value position = entry.block;
  Value firstColumn = b.mul(b.takeDigit(position, columnBlocks), tileN),
        firstRow = b.mul(b.takeDigit(position, rowBlocks), tileM),
        part = b.takeDigit(position, parts);
  Block block{entry.origin.at(c.batch, position),
              position,
              part,
              firstRow,
              firstColumn,
              stepsFrom(firstRow, tileM, c.m.size(), rows),
              stepsFrom(firstColumn, tileN, c.n.size(), columns),
              entry.temporaries[0],
              entry.temporaries[1],
              entry.temporaries[2]};

  Value firstK = b.mul(part, chunksPerPart * chunk),
        chunks = stepsFrom(firstK, chunksPerPart * chunk, c.k.size(), chunk);
  b.loop(chunks, [&](Value index) {
    Value first = b.mulAdd(index, chunk, firstK);
    emitChunk(block,
              {first, stepsFrom(first, chunk, c.k.size(), 1), b.less(index, 1),
               b.less(b.add(chunks, b.mul(index, -1)), 2)});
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
