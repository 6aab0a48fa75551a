#include "GpuEmitter.h"

#include "Arithmetic.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace mlir::bench;
using llvm::divideCeilSigned;

Point GpuEmitter::begin(StringRef name, int64_t blocks, int64_t threads,
                        ArrayRef<int64_t> sharedFloats) {
  Block *top = result.module->getBody();
  b.setInsertionPointToStart(top);
  b.setInsertionPointToEnd((top->empty()
                                ? gpu::GPUModuleOp::create(b, "kernels")
                                : cast<gpu::GPUModuleOp>(top->front()))
                               .getBody());
  Launch &launch =
      result.binary.launches.emplace_back(Launch{name.str(), blocks, threads});
  auto function =
      gpu::GPUFuncOp::create(b, name, b.getFunctionType(argumentTypes(), {}));
  function->setAttr(gpu::GPUDialect::getKernelFuncAttrName(), b.getUnitAttr());
  function.setKnownBlockSizeAttr(
      b.getDenseI32ArrayAttr({int32_t(threads), 1, 1}));
  for (unsigned argument = 0; argument < function.getNumArguments();
       ++argument) {
    function.setArgAttr(argument, "llvm.noalias", b.getUnitAttr());
    if (argument > 0 && argument < kernel.buffers().size())
      function.setArgAttr(argument, "llvm.readonly", b.getUnitAttr());
  }
  scratch = llvm::to_vector_of<Value>(
      function.getArguments().drop_front(kernel.buffers().size()));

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

void GpuEmitter::forEachPosition(StringRef name, int64_t size, int64_t copies,
                                 PositionBody body) {
  int64_t threads = plan.split.elementsPerBlock,
          blocks = divideCeilSigned(size, threads);
  Point origin = begin(name, blocks * copies, threads);
  Value position =
      b.mulAdd(copies > 1 ? b.rem(block, blocks) : block, threads, thread);
  b.ifThen(b.less(position, size),
           [&] { body(origin, position, b.div(block, blocks)); });
}

// The threads of a group leave their sums in shared memory, and its first adds
// them up.
void GpuEmitter::emitGroup(const Point &origin, const Coordinates &coordinates,
                           Value part) {
  int64_t members = plan.sizeOf(Piece::Kind::Group), threads = plan.threads();
  SmallVector<Output> outputs = upcast(origin, coordinates);
  Value member = b.rem(thread, members);
  for (auto [index, total] : llvm::enumerate(reduce(
           outputs, advance(advance(coordinates, Piece::Kind::Part, part),
                            Piece::Kind::Group, member))))
    b.storeFloats(total, shared[0], b.add(thread, int64_t(index) * threads));
  gpu::BarrierOp::create(b);
  b.ifThen(b.less(member, 1), [&] {
    Accumulator sum{b, kernel.reductions.front()};
    for (auto [index, output] : llvm::enumerate(outputs)) {
      Value first = b.add(thread, int64_t(index) * threads);
      auto addMember = [&](Value other, ValueRange carried) {
        return SmallVector<Value>{sum.add(
            carried.front(), b.loadFloats(shared[0], b.add(first, other), 1))};
      };
      finish(
          output.point,
          sum.finish(b.loop(b.index(members), sum.start(), addMember).front()),
          part, output.condition);
    }
  });
}

void GpuEmitter::emitMain() {
  int64_t members = plan.sizeOf(Piece::Kind::Group),
          blocks = plan.sizeOf(Piece::Kind::Global);
  if (members * plan.sizeOf(Piece::Kind::Local) == 1)
    return emitIndependent();
  reservePartials();
  Point origin = begin(
      "kernel", blocks * parts, plan.threads(),
      SmallVector<int64_t>(members > 1 ? 1 : 0,
                           plan.threads() * plan.sizeOf(Piece::Kind::Upcast)));
  Coordinates coordinates = advance(advance({}, Piece::Kind::Global, block),
                                    Piece::Kind::Local, b.div(thread, members));
  if (members > 1)
    emitGroup(origin, coordinates, b.div(block, blocks));
  else
    emitThread(origin, coordinates, b.div(block, blocks));
}

Point TiledGpuEmitter::beginTile(ArrayRef<int64_t> sharedFloats) {
  int64_t tilesM = divideCeilSigned(c.m.size(), stage.tileM),
          tilesN = divideCeilSigned(c.n.size(), stage.tileN);
  reservePartials();
  Point origin = begin("kernel", c.batch.size() * parts * tilesN * tilesM,
                       threads, sharedFloats);
  Value position = block;
  // Blocks that run together share a tile of the larger operand, which is then
  // in L2.
  if (tilesN < tilesM)
    firstColumn = b.mul(b.takeDigit(position, tilesN), stage.tileN);
  firstRow = b.mul(b.takeDigit(position, tilesM), stage.tileM);
  if (tilesN >= tilesM)
    firstColumn = b.mul(b.takeDigit(position, tilesN), stage.tileN);
  part = b.takeDigit(position, parts);
  firstK = b.mul(part, steps * stage.tileK);
  return origin.at(c.batch, position);
}

Value TiledGpuEmitter::emitTerm(const Point &point, Value operand, Value k) {
  Value value = point.at(c.k, k).emit(operand);
  if (parts * steps * stage.tileK == c.k.size())
    return value;
  return b.select(b.less(k, c.k.size()), value, b.constant(value.getType(), 0));
}

void TiledGpuEmitter::finishRow(const Point &origin, Value row,
                                ArrayRef<Value> columns, ArrayRef<Value> sums) {
  Value m = b.add(firstRow, row);
  b.ifThen(b.less(m, c.m.size()), [&] {
    Point inRow = origin.at(c.m, m);
    for (auto [column, sum] : llvm::zip_equal(columns, sums)) {
      Value n = b.add(firstColumn, column);
      finish(inRow.at(c.n, n), sum, part,
             c.n.size() % stage.tileN == 0 ? Value() : b.less(n, c.n.size()));
    }
  });
}

EmittedKernel bench::emitForGpu(const IndexKernel &kernel, const Plan &plan,
                                const std::optional<Contraction> &contraction) {
  if (!contraction)
    return GpuEmitter(kernel, plan).run();
  return (plan.tensorCore ? emitForTensorCores
                          : emitStagedForGpu)(kernel, plan, *contraction);
}
