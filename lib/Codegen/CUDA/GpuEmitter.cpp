#include "GpuEmitter.h"

#include "../Arithmetic.h"
#include "Runs.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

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

// Left to itself, ptxas takes a few registers too many for two large blocks to
// share a processor, and spills to fit more small ones. This budget suits both.
void GpuEmitter::budgetRegisters(int64_t threads) {
  constexpr int64_t threadsAtBudget = (1 << 16) / 128, mostBlocks = 16;
  if (2 * threads <= threadsAtBudget)
    b.getBlock()->getParentOp()->setAttr(
        NVVM::NVVMDialect::getMinctasmAttrName(),
        b.getI32IntegerAttr(
            int32_t(std::min(threadsAtBudget / threads, mostBlocks))));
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

// A thread counts fastest through the last piece that it upcasts.
size_t GpuEmitter::runLength() const {
  auto pieces = llvm::reverse(plan.pieces);
  auto last = llvm::find_if(pieces, [](const Piece &piece) {
    return piece.kind == Piece::Kind::Upcast;
  });
  if (last == pieces.end() || last->stride != 1)
    return 1;
  uop::RangeOp fastest = kernel.outputs.ranges.back();
  if (last->axis != int64_t(fastest.getAxis()))
    return 1;
  // Padding would clamp each point of a run by itself.
  int64_t covered = 1;
  for (const Piece &piece : plan.pieces)
    covered *= piece.axis == last->axis ? piece.extent : 1;
  return covered == int64_t(fastest.getExtent())
             ? longestStore(kernel, kernel.outputs,
                            std::gcd<int64_t>(last->extent, 16))
             : 1;
}

void GpuEmitter::loadTogether(MutableArrayRef<Point> points, Value value) {
  // A thread's neighbouring terms, and then its neighbouring outputs.
  for (uop::RangeOp range : kernel.terms().ranges)
    for (const Piece &piece : plan.pieces)
      if (piece.kind == Piece::Kind::Unroll && piece.stride == 1 &&
          piece.axis == int64_t(range.getAxis()))
        RunEmitter(b, kernel, {{range}}, value)
            .loadWithin(points, piece.extent);
  size_t length = runLength();
  if (length == 1)
    return;
  RunEmitter runs(b, kernel, kernel.outputs, value);
  for (; !points.empty(); points = points.drop_front(length))
    runs.load(points.take_front(length));
}

void GpuEmitter::finishOutputs(MutableArrayRef<Output> outputs,
                               ArrayRef<Value> totals, Value part) {
  size_t length = runLength();
  if (length == 1 || parts > 1)
    return Emitter::finishOutputs(outputs, totals, part);
  RunEmitter runs(b, kernel, kernel.outputs);
  for (size_t first = 0; first < outputs.size(); first += length) {
    auto points = llvm::map_to_vector(outputs.slice(first, length),
                                      std::mem_fn(&Output::point));
    runs.store(points, totals.empty() ? totals : totals.slice(first, length),
               outputs[first].condition);
  }
}

int64_t GpuEmitter::shuffleWidth() const {
  constexpr int64_t warpSize = 32;
  return plan.threads() % warpSize == 0
             ? std::gcd(plan.sizeOf(Piece::Kind::Group), warpSize)
             : 1;
}

/// Gives each of `width` neighbouring lanes the reduction of their values.
static Value reduceInWarp(KernelBuilder &b, uop::ReduceOverOp reduction,
                          Value value, int64_t width) {
  auto word = [&](int64_t bits) { return b.constant(b.getI32Type(), bits); };
  for (int64_t distance = width / 2; distance > 0; distance /= 2)
    value = emitCombine(b, reduction.getKind(), value,
                        NVVM::ShflOp::create(b, value.getType(), word(-1),
                                             value, word(distance), word(31),
                                             NVVM::ShflKind::bfly, UnitAttr()));
  return value;
}

// The threads of a group add up their sums by shuffles as far as they can. They
// leave the rest in shared memory, for the group's first thread.
void GpuEmitter::emitGroup(const Point &origin, const Coordinates &coordinates,
                           Value part) {
  int64_t members = plan.sizeOf(Piece::Kind::Group), threads = plan.threads(),
          width = shuffleWidth();
  Accumulator sum{b, kernel.reductions.front()};
  SmallVector<Output> outputs = upcast(origin, coordinates);
  Value member = b.rem(thread, members);
  SmallVector<Value> totals =
      reduce(outputs, advance(advance(coordinates, Piece::Kind::Part, part),
                              Piece::Kind::Group, member));
  auto placeOf = [&](size_t output) {
    return b.add(thread, int64_t(output) * threads);
  };
  for (auto [index, total] : llvm::enumerate(totals)) {
    total = reduceInWarp(b, sum.op, total, width);
    if (width < members)
      b.storeAligned(total, shared[0], placeOf(index));
  }
  if (width < members)
    gpu::BarrierOp::create(b);
  b.ifThen(b.less(member, 1), [&] {
    for (auto [index, output, total] : llvm::enumerate(outputs, totals)) {
      auto addMember = [&, index = index](Value other, ValueRange carried) {
        return SmallVector<Value>{
            sum.add(carried.front(),
                    b.loadAligned(shared[0],
                                  b.mulAdd(other, width, placeOf(index)), 1))};
      };
      if (width < members)
        total = sum.finish(
            b.loop(b.index(members / width), sum.start(), addMember).front());
      finish(output.point, total, part, output.condition);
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
      SmallVector<int64_t>(shuffleWidth() < members ? 1 : 0,
                           plan.threads() * plan.sizeOf(Piece::Kind::Upcast)));
  if (members > 1 && plan.sizeOf(Piece::Kind::Upcast) > 1)
    budgetRegisters(plan.threads());
  Coordinates coordinates = advance(advance({}, Piece::Kind::Global, block),
                                    Piece::Kind::Local, b.div(thread, members));
  if (members > 1)
    emitGroup(origin, coordinates, b.div(block, blocks));
  else
    emitThread(origin, coordinates, b.div(block, blocks));
}

void GpuEmitter::emitSumOfParts() {
  RunEmitter runs(b, kernel, kernel.outputs);
  int64_t length = longestStore(kernel, kernel.outputs, 4);
  forEachPosition(
      "sum_parts", kernel.outputs.size() / length, 1,
      [&](const Point &origin, Value position, Value) {
        Value first = b.mul(position, length);
        Value total = sumParts(
            b.pack(SmallVector<Value>(length, first)), [&](Value start) {
              return b.loadAligned(partials(), b.add(start, first), length);
            });
        SmallVector<Point> points = runs.pointsFrom(origin, first, length);
        runs.store(points,
                   llvm::map_to_vector(llvm::seq(length),
                                       [&](int64_t lane) {
                                         return length == 1
                                                    ? total
                                                    : b.extract(total, lane);
                                       }),
                   nullptr);
      });
}
