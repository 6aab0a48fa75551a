//===- EmitCpu.cpp --------------------------------------------------------===//
//
// Vector code for the CPU, in blocks that the thread pool shares out.
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"
#include "Emit.h"
#include "Point.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace mlir::bench;
using llvm::divideCeilSigned;

namespace {
class CpuEmitter {
public:
  CpuEmitter(const IndexKernel &kernel, int64_t lanes)
      : kernel(kernel), lanes(lanes), b(kernel.indexType) {
    result.module = ModuleOp::create(b.getLoc());
  }

  void emitSplit(const SplitAction &split);
  EmittedKernel take() { return std::move(result); }

protected:
  struct Entry {
    Point origin;
    /// The scratch buffers, then the block's own.
    ValueRange temporaries;
    Value block;
  };

  /// Starts a function, whose block has f32 buffers of `blockFloats` elements.
  Entry addLaunch(StringRef name, int64_t blocks,
                  ArrayRef<int64_t> blockFloats = {});

  /// How many steps of `step` a block takes from `first`, before it reaches
  /// `end` or has covered `span`.
  Value stepsFrom(Value first, int64_t span, int64_t end, int64_t step) {
    Value left = b.add(b.mul(first, -1), end + step - 1);
    return b.min(b.div(left, step), span / step);
  }

  const IndexKernel &kernel;
  int64_t lanes;
  KernelBuilder b;
  EmittedKernel result;
};

/// Packs all of `a` in one launch. In a second, each block packs its panels of
/// `b` and multiplies every tile of `a` with them.
class StagedCpuEmitter : public CpuEmitter {
public:
  StagedCpuEmitter(const IndexKernel &kernel, int64_t lanes,
                   const StageAction &stage, Contraction c)
      : CpuEmitter(kernel, lanes), c(std::move(c)), rows(stage.registerM),
        columns(stage.registerN), tileN(stage.tileN),
        rowTiles(divideCeilSigned(this->c.m.size(), rows)),
        terms(this->c.k.size()) {}

  void emit() {
    result.binary.scratchBuffers = {c.batch.size() * rowTiles * terms * rows *
                                    int64_t(sizeof(float))};
    emitPackA();
    emitMultiply();
  }

private:
  void emitPackA();
  void emitMultiply();
  void packPanel(const Point &origin, Value firstColumn, Value panels,
                 Value start);
  SmallVector<Value> multiplyTile(Value packedA, Value startA, Value panels,
                                  Value startB);
  void finishTile(const Point &origin, Value sums, Value firstRow,
                  Value firstColumn);

  Contraction c;
  int64_t rows, columns, tileN, rowTiles, terms;
};
} // namespace

CpuEmitter::Entry CpuEmitter::addLaunch(StringRef name, int64_t blocks,
                                        ArrayRef<int64_t> blockFloats) {
  Launch &launch =
      result.binary.launches.emplace_back(Launch{name.str(), blocks});
  for (int64_t floats : blockFloats)
    launch.blockBuffers.push_back(floats * int64_t(sizeof(float)));
  SmallVector<Type> types = bufferTypes(kernel);
  for (int64_t bytes :
       llvm::concat<int64_t>(result.binary.scratchBuffers, launch.blockBuffers))
    types.push_back(
        MemRefType::get(bytes / int64_t(sizeof(float)), b.getF32Type()));
  types.push_back(b.getIndexType());

  b.setInsertionPointToEnd(result.module->getBody());
  auto function = func::FuncOp::create(b, name, b.getFunctionType(types, {}));
  b.setInsertionPointToStart(function.addEntryBlock());
  b.setInsertionPoint(func::ReturnOp::create(b));
  ValueRange arguments = function.getArguments();
  return {Point(b, kernel, arguments),
          arguments.drop_front(kernel.buffers().size()).drop_back(),
          b.toCounter(arguments.back())};
}

void CpuEmitter::emitSplit(const SplitAction &split) {
  int64_t size = kernel.outputs.size(), span = split.elementsPerBlock;
  Entry entry = addLaunch("kernel", divideCeilSigned(size, span));
  Value first = b.mul(entry.block, span);
  b.loop(stepsFrom(first, span, size, lanes), [&](Value step) {
    entry.origin
        .at(kernel.outputs, b.consecutive(b.mulAdd(step, lanes, first), lanes))
        .emitStore();
  });
}

// The layout is [batch][row tile][k][row].
void StagedCpuEmitter::emitPackA() {
  Entry entry = addLaunch("pack", c.batch.size() * rowTiles);
  Point batch = entry.origin.at(c.batch, b.div(entry.block, rowTiles));
  Value firstRow = b.mul(b.rem(entry.block, rowTiles), rows);
  Value start = b.mul(entry.block, terms * rows);
  b.loop(b.index(rows), [&](Value row) {
    batch.at(c.m, b.add(firstRow, row))
        .forEach(c.sum.getRanges(), {}, [&](Point point, Value k, ValueRange) {
          b.storeFloats(point.emit(c.a), entry.temporaries[0],
                        b.mulAdd(k, rows, b.add(start, row)));
          return SmallVector<Value>();
        });
  });
}

// The layout of a panel is [k][column].
void StagedCpuEmitter::packPanel(const Point &origin, Value firstColumn,
                                 Value panels, Value start) {
  SmallVector<Value> positions;
  for (int64_t column = 0; column < columns; column += lanes)
    positions.push_back(b.consecutive(b.add(firstColumn, column), lanes));
  origin.forEach(
      c.sum.getRanges(), {}, [&](const Point &point, Value k, ValueRange) {
        Value row = b.mulAdd(k, columns, start);
        for (auto [vector, position] : llvm::enumerate(positions))
          b.storeFloats(
              b.broadcastLike(point.at(c.n, position).emit(c.b), position),
              panels, b.add(row, int64_t(vector) * lanes));
        return SmallVector<Value>();
      });
}

SmallVector<Value> StagedCpuEmitter::multiplyTile(Value packedA, Value startA,
                                                  Value panels, Value startB) {
  SmallVector<Value> zeros(
      rows * columns / lanes,
      b.constant(VectorType::get(lanes, b.getF32Type()), 0));
  return b.loop(b.index(terms), zeros, [&](Value k, ValueRange sums) {
    Value atA = b.mulAdd(k, rows, startA), atB = b.mulAdd(k, columns, startB);
    SmallVector<Value> vectors, next;
    for (int64_t column = 0; column < columns; column += lanes)
      vectors.push_back(b.loadFloats(panels, b.add(atB, column), lanes));
    for (int64_t row = 0; row < rows; ++row) {
      Value scalar = b.loadFloats(packedA, b.add(atA, row), 1);
      for (Value vector : vectors)
        next.push_back(b.multiplyAdd(scalar, vector, sums[next.size()]));
    }
    return next;
  });
}

// Loops over sums in memory keep one copy of the epilogue, which compiles fast.
void StagedCpuEmitter::finishTile(const Point &origin, Value sums,
                                  Value firstRow, Value firstColumn) {
  b.loop(stepsFrom(firstColumn, columns, c.n.size(), lanes), [&](Value vector) {
    Value column = b.mul(vector, lanes);
    Point inColumn =
        origin.at(c.n, b.consecutive(b.add(firstColumn, column), lanes));
    b.loop(stepsFrom(firstRow, rows, c.m.size(), 1), [&](Value row) {
      Value sum = b.loadFloats(sums, b.mulAdd(row, columns, column), lanes);
      inColumn.at(c.m, b.add(firstRow, row))
          .with(c.sum, roundTo(b, sum, c.sum.getType()))
          .emitStore();
    });
  });
}

void StagedCpuEmitter::emitMultiply() {
  int64_t columnBlocks = divideCeilSigned(c.n.size(), tileN);
  Entry entry = addLaunch("kernel", c.batch.size() * columnBlocks,
                          {terms * tileN, rows * columns});
  Value packedA = entry.temporaries[0], panels = entry.temporaries[1],
        sums = entry.temporaries[2];
  Value batch = b.div(entry.block, columnBlocks);
  Point origin = entry.origin.at(c.batch, batch);
  Value firstColumn = b.mul(b.rem(entry.block, columnBlocks), tileN);
  Value panelCount = stepsFrom(firstColumn, tileN, c.n.size(), columns);

  b.loop(panelCount, [&](Value panel) {
    packPanel(origin, b.mulAdd(panel, columns, firstColumn), panels,
              b.mul(panel, terms * columns));
  });
  // Rows outermost: a tile of `a` stays in L1, and outputs are written in runs.
  b.loop(b.index(rowTiles), [&](Value tile) {
    Value startA = b.mul(b.mulAdd(batch, rowTiles, tile), terms * rows);
    b.loop(panelCount, [&](Value panel) {
      for (auto [index, sum] : llvm::enumerate(multiplyTile(
               packedA, startA, panels, b.mul(panel, terms * columns))))
        b.storeFloats(sum, sums, b.index(int64_t(index) * lanes));
      finishTile(origin, sums, b.mul(tile, rows),
                 b.mulAdd(panel, columns, firstColumn));
    });
  });
}

EmittedKernel bench::emitForCpu(const IndexKernel &kernel, const Plan &plan,
                                const std::optional<Contraction> &contraction,
                                int64_t lanes) {
  if (plan.stage && contraction) {
    StagedCpuEmitter emitter(kernel, lanes, *plan.stage, *contraction);
    emitter.emit();
    return emitter.take();
  }
  CpuEmitter emitter(kernel, lanes);
  emitter.emitSplit(plan.split);
  return emitter.take();
}
