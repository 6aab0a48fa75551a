//===- Interpreter.cpp ----------------------------------------------------===//
//
// Evaluation takes two sweeps over the ops. Going backward, each op asks its
// operands for the positions that it needs. Going forward, it computes.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Reference/Interpreter.h"

#include "RewriteBench/Dialect/Text.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

using Index = SmallVector<int64_t, 8>;

/// Stands for an element of padding.
static constexpr int64_t nowhere = -1;

static void toIndex(int64_t position, ArrayRef<int64_t> shape, Index &index) {
  index.resize(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; position /= shape[axis])
    index[axis] = position % shape[axis];
}

static int64_t toPosition(ArrayRef<int64_t> index, ArrayRef<int64_t> shape) {
  int64_t position = 0;
  for (auto [coordinate, extent] : llvm::zip_equal(index, shape)) {
    if (coordinate < 0 || coordinate >= extent)
      return nowhere;
    position = position * extent + coordinate;
  }
  return position;
}

/// Where in its input a movement op finds each of `positions`.
static std::vector<int64_t> findSources(Operation *op,
                                        std::vector<int64_t> positions) {
  ArrayRef<int64_t> input = shapeOf(op->getOperand(0)),
                    output = shapeOf(op->getResult(0));
  auto each = [&](auto move) {
    Index to, from(input.size());
    for (int64_t &position : positions) {
      toIndex(position, output, to);
      for (size_t axis = 0; axis < to.size(); ++axis)
        move(axis, to[axis], from);
      position = toPosition(from, input);
    }
  };
  llvm::TypeSwitch<Operation *>(op)
      .Case([](ReshapeOp) {})
      .Case([&](ExpandOp) {
        each([&](size_t axis, int64_t at, Index &from) {
          from[axis] = input[axis] == 1 ? 0 : at;
        });
      })
      .Case([&](PermuteOp permute) {
        each(
            [order = permute.getOrder()](size_t axis, int64_t at, Index &from) {
              from[order[axis]] = at;
            });
      })
      .Case([&](PadOp pad) {
        each(
            [offsets = pad.getOffsets()](size_t axis, int64_t at, Index &from) {
              from[axis] = at - offsets[axis];
            });
      })
      .Case([&](ShrinkOp shrink) {
        each([offsets = shrink.getOffsets()](size_t axis, int64_t at,
                                             Index &from) {
          from[axis] = at + offsets[axis];
        });
      })
      .Case([&](FlipOp flip) {
        each([&, axes = flip.getAxes()](size_t axis, int64_t at, Index &from) {
          from[axis] = llvm::is_contained(axes, int64_t(axis))
                           ? input[axis] - 1 - at
                           : at;
        });
      })
      .DefaultUnreachable("not a movement op of the graph form");
  return positions;
}

bool Interpreter::isNarrow(OpOperand &factor) const {
  for (OpOperand *use = &factor;;) {
    Operation *op = use->get().getDefiningOp();
    if (roundedOperands.contains(use) || isa_and_present<Tf32Op>(op) ||
        byteWidth(specOf(use->get().getType()).dtype) == 2)
      return true;
    if (!isa_and_present<MovementOp, CastOp>(op))
      return false;
    use = &op->getOpOperand(0);
  }
}

Summation Interpreter::summationOf(ReduceOp op) const {
  Operation *term = op.getInput().getDefiningOp();
  while (isa_and_present<MovementOp>(term))
    term = term->getOperand(0).getDefiningOp();
  if (!isa_and_present<MulOp>(term))
    return Summation::Unbiased;
  bool suitsTensorCores = llvm::all_of(
      term->getOpOperands(), [&](OpOperand &use) { return isNarrow(use); });
  return suitsTensorCores ? summation
                          : std::min(summation, Summation::Rounding);
}

void Interpreter::applyRounding(OpOperand &operand,
                                MutableArrayRef<Exact> values) const {
  if (!roundedOperands.contains(&operand))
    return;
  for (Exact &value : values)
    value = applyAlu(roundedType == DType::F32 ? AluKind::Tf32 : AluKind::Cast,
                     value, DType::F32, roundedType);
}

Exact Interpreter::reduceAt(ReduceOp op, int64_t position) const {
  ArrayRef<int64_t> shape = shapeOf(op.getInput()), axes = op.getAxes();
  Index kept, index(shape.size());
  toIndex(position, shapeOf(op), kept);
  int64_t terms = 1;
  const int64_t *next = kept.begin();
  for (auto [axis, extent] : llvm::enumerate(shape)) {
    if (llvm::is_contained(axes, int64_t(axis)))
      terms *= extent;
    else
      index[axis] = *next++;
  }

  // Taking the terms in batches bounds the memory.
  constexpr size_t batchSize = 4096;
  ExactReduction reduction(op.getKind(), dtypeOf(op.getType().getElementType()),
                           summationOf(op));
  std::vector<int64_t> batch;
  for (int64_t term = 0; term < terms; ++term) {
    batch.push_back(toPosition(index, shape));
    for (int64_t axis : llvm::reverse(axes)) {
      if (++index[axis] < shape[axis])
        break;
      index[axis] = 0;
    }
    if (batch.size() < batchSize && term + 1 < terms)
      continue;
    std::vector<Exact> values =
        evaluate(op.getInput(), std::exchange(batch, {}));
    applyRounding(op.getInputMutable(), values);
    for (const Exact &value : values)
      reduction.add(value);
  }
  return reduction.finish();
}

std::vector<Exact> Interpreter::gatherAt(GatherOp op,
                                         ArrayRef<int64_t> positions) const {
  std::vector<Exact> results = evaluate(op.getPositions(), positions);
  int64_t size = llvm::product_of(shapeOf(op.getSource()));
  std::vector<int64_t> wanted;
  llvm::transform(results, std::back_inserter(wanted), [&](const Exact &at) {
    return at.integer >= 0 && at.integer < size ? at.integer : nowhere;
  });
  for (auto [result, found] :
       llvm::zip_equal(results, evaluate(op.getSource(), wanted)))
    if (result.isKnown())
      result = found;
  return results;
}

std::vector<Exact>
Interpreter::evaluateDirectly(Value value, ArrayRef<int64_t> positions) const {
  std::vector<Exact> results;
  auto fill = [&](auto at) {
    llvm::transform(positions, std::back_inserter(results), at);
  };
  if (auto leaf = leaves.find(value); leaf != leaves.end()) {
    fill([&](int64_t position) { return Exact::read(leaf->second, position); });
  } else if (auto known = remembered.find(value); known != remembered.end()) {
    fill([&](int64_t position) { return known->second[position]; });
  } else if (auto reduce = value.getDefiningOp<ReduceOp>()) {
    fill([&](int64_t position) { return reduceAt(reduce, position); });
  } else if (auto gather = value.getDefiningOp<GatherOp>()) {
    results = gatherAt(gather, positions);
  } else if (value.getDefiningOp<IotaOp>()) {
    fill([](int64_t position) { return Exact{0, position}; });
  } else {
    results.assign(positions.size(), Exact::of(getUniformConstant(value)));
  }
  return results;
}

namespace {
/// What is wanted of one tensor, and later what it holds there.
struct Request {
  /// Returns the slot of each position, or `nowhere` for padding.
  std::vector<int64_t> ask(std::vector<int64_t> wanted) {
    for (int64_t &position : wanted) {
      if (position == nowhere)
        continue;
      auto slot = int64_t(positions.size());
      if (isShared)
        slot = slotOf.try_emplace(position, slot).first->second;
      if (slot == int64_t(positions.size()))
        positions.push_back(position);
      position = slot;
    }
    return wanted;
  }

  Exact at(int64_t slot) const {
    return slot == nowhere ? Exact() : values[slot];
  }

  /// Whether a position may be asked for again, and is worth remembering.
  bool isShared = false;
  DenseMap<int64_t, int64_t> slotOf;
  std::vector<int64_t> positions;
  /// For each operand, the slot of each position.
  SmallVector<std::vector<int64_t>, 3> operandSlots;
  std::vector<Exact> values;
};

using Requests = std::unordered_map<void *, Request>;
} // namespace

static void
compute(Operation *op, Request &request, const Requests &requests,
        function_ref<void(OpOperand &, MutableArrayRef<Exact>)> round) {
  SmallVector<std::vector<Exact>, 3> operands;
  for (auto [operand, slots] :
       llvm::zip_equal(op->getOpOperands(), request.operandSlots)) {
    const Request &source = requests.at(operand.get().getAsOpaquePointer());
    std::vector<Exact> &values = operands.emplace_back(slots.size());
    llvm::transform(slots, values.begin(),
                    [&](int64_t slot) { return source.at(slot); });
    round(operand, values);
  }
  request.values = std::move(operands.front());
  auto alu = dyn_cast<AluOp>(op);
  if (!alu)
    return;
  DType from = specOf(op->getOperands().back().getType()).dtype,
        to = specOf(op->getResult(0).getType()).dtype;
  for (auto [i, value] : llvm::enumerate(request.values)) {
    SmallVector<Exact, 3> inputs{value};
    for (const std::vector<Exact> &other : llvm::drop_begin(operands))
      inputs.push_back(other[i]);
    value = applyAlu(alu.getAluKind(), inputs, from, to);
  }
}

std::vector<Exact> Interpreter::evaluate(Value tensor,
                                         ArrayRef<int64_t> positions) const {
  Requests requests;
  SmallVector<Value> direct;
  auto isStep = [&](Operation *op) {
    return isa_and_present<AluOp, MovementOp>(op) &&
           !remembered.contains(op->getResult(0));
  };
  auto ask = [&](Value value, std::vector<int64_t> wanted) {
    auto [entry, isNew] = requests.try_emplace(value.getAsOpaquePointer());
    if (isNew && !isStep(value.getDefiningOp()))
      direct.push_back(value);
    entry->second.isShared = !value.hasOneUse();
    return entry->second.ask(std::move(wanted));
  };
  std::vector<int64_t> slots = ask(tensor, positions.vec());

  SmallVector<std::pair<Operation *, Request *>> steps;
  for (Operation *op = tensor.getDefiningOp();
       steps.size() + direct.size() < requests.size(); op = op->getPrevNode()) {
    auto found =
        isStep(op) ? requests.find(Value(op->getResult(0)).getAsOpaquePointer())
                   : requests.end();
    if (found == requests.end())
      continue;
    Request &request = found->second;
    steps.emplace_back(op, &request);
    for (Value operand : op->getOperands())
      request.operandSlots.push_back(
          ask(operand, isa<AluOp>(op) ? request.positions
                                      : findSources(op, request.positions)));
  }

  for (Value value : direct) {
    Request &request = requests.at(value.getAsOpaquePointer());
    request.values = evaluateDirectly(value, request.positions);
  }
  for (auto [op, request] : llvm::reverse(steps))
    compute(op, *request, requests,
            std::bind_front(&Interpreter::applyRounding, this));

  std::vector<Exact> results;
  const Request &root = requests.at(tensor.getAsOpaquePointer());
  llvm::transform(slots, std::back_inserter(results),
                  [&](int64_t slot) { return root.at(slot); });
  return results;
}

Value Interpreter::bindGroup(Block &group, ArrayRef<TensorRef> inputs) {
  for (auto [buffer, input] :
       llvm::zip_equal(group.getArguments().drop_front(), inputs))
    bind(buffer, input);
  for (LoadOp load : group.getOps<LoadOp>())
    bind(load,
         inputs[cast<BlockArgument>(load.getBuffer()).getArgNumber() - 1]);
  return (*group.getOps<StoreOp>().begin()).getValue();
}

void Interpreter::rememberReductions(Block &body) {
  for (Operation &op : body) {
    // Each use would compute such a value anew, and all that leads to it.
    bool isReused = isa<AluOp>(op) &&
                    (!op.hasOneUse() ||
                     llvm::any_of(op.getUsers(), llvm::IsaPred<MovementOp>));
    if ((!isa<ReduceOp, GatherOp>(op) && !isReused) || op.use_empty())
      continue;
    Value result = op.getResult(0);
    std::vector<Exact> values = evaluate(
        result, llvm::to_vector(llvm::seq(llvm::product_of(shapeOf(result)))));
    remembered[result] = std::move(values);
  }
}
