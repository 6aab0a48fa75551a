#include "RewriteBench/Reference/IndexInterpreter.h"

#include "RewriteBench/Dialect/Text.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

static DType scalarType(Value value) {
  return value.getType().isIndex() ? DType::I64
                                   : dtypeOf(getElementTypeOrSelf(value));
}

void IndexInterpreter::add(Operation *op, size_t count) {
  Instruction instruction{.op = op, .ranges = llvm::SmallBitVector(count)};
  for (Value operand : op->getOperands()) {
    if (isa<BlockArgument>(operand))
      continue;
    instruction.operands.push_back(numberOf.at(operand.getDefiningOp()));
    instruction.ranges |= code[instruction.operands.back()].ranges;
    instruction.from = scalarType(operand);
  }
  instruction.to = scalarType(op->getNumResults() > 0 ? op->getResult(0)
                                                      : op->getOperand(0));
  if (auto alu = dyn_cast<AluOp>(op))
    instruction.alu = alu.getAluKind();
  if (isa<RangeOp>(op))
    instruction.ranges.set(code.size());
  if (isa<ReduceOverOp>(op)) {
    llvm::SmallBitVector own(count);
    for (size_t range : llvm::drop_begin(instruction.operands))
      own.set(range);
    instruction.body = select(instruction.ranges, &own);
    instruction.ranges.reset(own);
  }
  values.push_back(isa<ConstOp>(op) ? Exact::of(cast<ConstOp>(op).getValue())
                                    : Exact());
  numberOf[op] = code.size();
  code.push_back(std::move(instruction));
}

/// The instructions so far that depend only on `bound` ranges and, if
/// `changing` is given, on at least one of those.
std::vector<size_t>
IndexInterpreter::select(const llvm::SmallBitVector &bound,
                         const llvm::SmallBitVector *changing) const {
  std::vector<size_t> selected;
  for (auto [number, instruction] : llvm::enumerate(code))
    if (!isa<ConstOp, RangeOp, StoreAtOp>(instruction.op) &&
        !instruction.ranges.test(bound) &&
        (!changing || instruction.ranges.anyCommon(*changing)))
      selected.push_back(number);
  return selected;
}

IndexInterpreter::IndexInterpreter(StoreAtOp store, ArrayRef<RangeOp> outputs) {
  DenseSet<Operation *> live{store};
  for (Operation *op = store; op; op = op->getPrevNode())
    if (live.contains(op))
      for (Value operand : op->getOperands())
        if (Operation *producer = operand.getDefiningOp())
          live.insert(producer);
  for (Operation &op : *store->getBlock())
    if (live.contains(&op))
      add(&op, live.size());
  top = select(code.back().ranges, nullptr);
  for (RangeOp range : outputs)
    outputRanges.push_back(numberOf.at(range));
}

void IndexInterpreter::setPoint(ArrayRef<size_t> ranges, int64_t point) {
  for (size_t range : llvm::reverse(ranges)) {
    auto extent = int64_t(cast<RangeOp>(code[range].op).getExtent());
    values[range].integer = point % extent;
    point /= extent;
  }
}

Expected<Exact> IndexInterpreter::load(const Instruction &instruction,
                                       ArrayRef<TensorRef> inputs) const {
  const Exact &index = values[instruction.operands.front()],
              &gate = values[instruction.operands.back()];
  if (!index.isKnown() || !gate.isKnown())
    return Exact{0, 0, HUGE_VAL};
  if (instruction.operands.size() == 2 && gate.integer == 0)
    return Exact();
  unsigned argument =
      cast<BlockArgument>(instruction.op->getOperand(0)).getArgNumber();
  const TensorRef &input = inputs[argument - 1];
  if (index.integer < 0 || index.integer >= input.spec.elements())
    return makeError("it reads element {0} of %arg{1}, which has {2}",
                     index.integer, argument, input.spec.elements());
  return Exact::read(input, index.integer);
}

Expected<Exact> IndexInterpreter::reduce(const Instruction &instruction,
                                         ArrayRef<TensorRef> inputs) {
  ArrayRef<size_t> ranges = ArrayRef(instruction.operands).drop_front();
  uint64_t terms = 1;
  for (size_t range : ranges)
    terms = llvm::SaturatingMultiply(terms,
                                     cast<RangeOp>(code[range].op).getExtent());
  ExactReduction reduction(cast<ReduceOverOp>(instruction.op).getKind(),
                           instruction.to, Summation::Unbiased);
  for (uint64_t term = 0; term < terms; ++term) {
    setPoint(ranges, int64_t(term));
    RB_TRY(execute(instruction.body, inputs));
    reduction.add(values[instruction.operands.front()]);
  }
  return reduction.finish();
}

Error IndexInterpreter::execute(ArrayRef<size_t> body,
                                ArrayRef<TensorRef> inputs) {
  for (size_t number : body) {
    const Instruction &instruction = code[number];
    if (instruction.alu) {
      auto operands =
          llvm::map_to_vector<3>(instruction.operands, [&](size_t operand) {
            return values[operand];
          });
      values[number] = applyAlu(*instruction.alu, operands, instruction.from,
                                instruction.to);
    } else {
      RB_TRY_ASSIGN(values[number], isa<LoadAtOp>(instruction.op)
                                        ? load(instruction, inputs)
                                        : reduce(instruction, inputs));
    }
  }
  return Error::success();
}

Expected<IndexInterpreter::Write>
IndexInterpreter::run(ArrayRef<TensorRef> inputs, int64_t point) {
  setPoint(outputRanges, point);
  RB_TRY(execute(top, inputs));
  const Instruction &store = code.back();
  return Write{values[store.operands.back()].integer,
               values[store.operands.front()]};
}
