#include "CpuEmitter.h"

#include "../Arithmetic.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace mlir::bench;

CpuEmitter::Entry CpuEmitter::addLaunch(StringRef name, int64_t blocks,
                                        ArrayRef<int64_t> blockFloats) {
  Launch &launch =
      result.binary.launches.emplace_back(Launch{name.str(), blocks});
  SmallVector<Type> types = argumentTypes();
  for (int64_t floats : blockFloats) {
    launch.blockBuffers.push_back(floats * int64_t(sizeof(float)));
    types.push_back(MemRefType::get(floats, b.getF32Type()));
  }
  types.push_back(b.getIndexType());

  b.setInsertionPointToEnd(result.module->getBody());
  auto function = func::FuncOp::create(b, name, b.getFunctionType(types, {}));
  b.setInsertionPointToStart(function.addEntryBlock());
  b.setInsertionPoint(func::ReturnOp::create(b));
  ValueRange arguments = function.getArguments(),
             rest = arguments.drop_front(kernel.buffers().size()).drop_back();
  scratch = rest.drop_back(blockFloats.size());
  return {Point(b, kernel, arguments), rest.take_back(blockFloats.size()),
          b.toCounter(arguments.back())};
}

int64_t CpuEmitter::unitsPerBlock(int64_t units, int64_t work) {
  constexpr int64_t workPerBlock = 1 << 14;
  int64_t least = llvm::divideCeilSigned(workPerBlock, work);
  return llvm::divideCeilSigned(units, std::max<int64_t>(units / least, 1));
}

void CpuEmitter::forEachPosition(StringRef name, int64_t size, int64_t copies,
                                 PositionBody body) {
  // These vectors may have to be gathered, which costs about as much as this.
  constexpr int64_t workPerLane = 4, longSum = 1 << 16;
  int64_t terms = kernel.reductions.empty()
                      ? 1
                      : RangeSet::of(kernel.reductions.front()).size() / copies;
  int64_t span =
      lanes * unitsPerBlock(llvm::divideCeilSigned(size, lanes),
                            lanes * plan.sizeOf(Piece::Kind::Upcast) *
                                (workPerLane + std::min(terms, longSum)));
  int64_t tasks = llvm::divideCeilSigned(size, span);
  Entry entry = addLaunch(name, tasks * copies);
  Value first = b.mul(b.rem(entry.block, tasks), span);
  b.loop(b.stepsFrom(first, span, size, lanes), [&](Value step) {
    body(entry.origin, b.consecutive(b.mulAdd(step, lanes, first), lanes),
         b.div(entry.block, tasks));
  });
}

void CpuEmitter::emitSumOfParts() {
  uop::ReduceOverOp reduction = kernel.reductions.front();
  int64_t size = kernel.outputs.size();
  forEachPosition(
      "sum_parts", size, 1, [&](const Point &origin, Value position, Value) {
        position = b.min(position, size - 1);
        Value total = sumParts(position, [&](Value start) {
          return emitLoad(b, partials(), b.add(start, position), nullptr);
        });
        origin.at(kernel.outputs, position)
            .with(reduction, roundTo(b, total, reduction.getType()))
            .emitStore();
      });
}
