//===- RecurrentOps.cpp ---------------------------------------------------===//
//
// RNN, GRU and LSTM, unrolled. One product applies the input weights to the
// whole sequence, and all steps then share a few kernels.
//
//===----------------------------------------------------------------------===//

#include "Composition.h"
#include "Quantization.h"

using namespace mlir;
using namespace mlir::bench;

namespace {
/// The inputs of all three ops, in order.
enum RecurrentInput : size_t {
  Sequence,
  InputWeights,
  HiddenWeights,
  Biases,
  SequenceLengths,
  InitialHidden,
  InitialCell,
  Peepholes
};

/// The hidden state and, in an LSTM, the cell. Each is (batch, size).
using RecurrentState = SmallVector<Tensor, 2>;

/// One direction of a recurrent node.
struct Recurrence {
  /// `x` through `count` gates of those weights, from `first`, with their bias.
  Tensor project(const Tensor &x, RecurrentInput weights, int64_t first,
                 int64_t count) const;
  /// `count` gates of the last axis of `x`, from `first`.
  Tensor gatesOf(const Tensor &x, int64_t first, int64_t count = 1) const {
    return slice(x, x.rank() - 1, first * size, count * size);
  }
  /// This direction's part of `x`, whose first axis is the directions.
  Tensor ownPart(const Tensor &x) const {
    return slice(x, 0, direction, 1).reshape(replaceAxis(x.shape(), 0, {}));
  }
  Tensor activate(size_t function, const Tensor &x) const {
    return activations[function].apply(node,
                                       clip ? clamp(x, -*clip, *clip) : x);
  }

  OnnxNode &node;
  int64_t direction, gates, size;
  bool isQuantized;
  ArrayRef<Activation> activations;
  std::optional<double> clip;
};

struct CellKind {
  int64_t gates, states;
  /// The activations by default.
  SmallVector<StringRef, 3> activations;
  /// Takes one step's input, which has been projected.
  RecurrentState (*step)(const Recurrence &, const Tensor &,
                         const RecurrentState &);
  /// Whether the weights are integers, with their gates on the last axis.
  bool isQuantized = false;
};
} // namespace

Tensor Recurrence::project(const Tensor &x, RecurrentInput weights,
                           int64_t first, int64_t count) const {
  bool isHidden = weights == HiddenWeights;
  Tensor matrix = ownPart(node[weights]);
  Tensor product = [&] {
    if (!isQuantized)
      return matmul(x, gatesOf(matrix.permute({1, 0}), first, count));
    size_t scale = isHidden ? 10 : 8;
    Quantized integers{matrix, ownPart(node[scale]), ownPart(node[scale + 1])};
    return cantFail(
        multiplyQuantized(node, Quantized::dynamically(x), integers));
  }();
  if (!node.has(Biases))
    return product;
  return product +
         gatesOf(ownPart(node[Biases]), first + (isHidden ? gates : 0), count);
}

static RecurrentState stepRnn(const Recurrence &r, const Tensor &x,
                              const RecurrentState &state) {
  return {r.activate(0, x + r.project(state[0], HiddenWeights, 0, 1))};
}

/// The gates are those of the update, the reset and the new state.
static RecurrentState stepGru(const Recurrence &r, const Tensor &x,
                              const RecurrentState &state) {
  const Tensor &hidden = state[0];
  Tensor recurrent = r.project(hidden, HiddenWeights, 0, 2);
  Tensor gates = r.activate(0, r.gatesOf(x, 0, 2) + recurrent);
  Tensor update = r.gatesOf(gates, 0), reset = r.gatesOf(gates, 1);
  Tensor carried = r.node.flag("linear_before_reset")
                       ? r.project(hidden, HiddenWeights, 2, 1) * reset
                       : r.project(hidden * reset, HiddenWeights, 2, 1);
  Tensor fresh = r.activate(1, r.gatesOf(x, 2) + carried);
  fresh = (update.full(1) - update) * fresh;
  return {fresh + update * hidden};
}

static RecurrentState stepLstm(const Recurrence &r, const Tensor &x,
                               const RecurrentState &state) {
  enum Gate { Input, Output, Forget, Candidate };
  Tensor sums = x + r.project(state[0], HiddenWeights, 0, 4);
  auto open = [&](Gate gate, const Tensor &cell) {
    Tensor sum = r.gatesOf(sums, gate);
    if (r.node.has(Peepholes))
      sum = sum + cell * r.gatesOf(r.ownPart(r.node[Peepholes]), gate);
    return r.activate(0, sum);
  };
  Tensor input = open(Input, state[1]);
  Tensor forget = r.node.flag("input_forget") ? input.full(1) - input
                                              : open(Forget, state[1]);
  Tensor kept = forget * state[1];
  Tensor cell = kept + input * r.activate(1, r.gatesOf(sums, Candidate));
  // As in ONNX Runtime, only the gates are clipped.
  Tensor squashed = r.activations[2].apply(r.node, cell);
  return {open(Output, cell) * squashed, cell};
}

/// Runs over `x`, which is (steps, batch, features). Returns each step's hidden
/// state, and leaves the last in `state`.
static Tensor unrollSteps(const Recurrence &r, const CellKind &kind,
                          const Tensor &x, bool isReversed,
                          RecurrentState &state) {
  int64_t steps = x.dim(0), batch = x.dim(1);
  Tensor projected = r.project(x, InputWeights, 0, r.gates);
  Shape one = state[0].shape(), row{batch, r.gates * r.size};
  auto lengthsLike = [&](ArrayRef<int64_t> shape) {
    return spreadAs(r.node[SequenceLengths].reshape({batch, 1}), shape,
                    DType::I64);
  };
  SmallVector<Tensor> outputs;
  for (int64_t count = 0; count < steps; ++count) {
    // Keep the step's number in a buffer, by pairing it with another value. A
    // uniform constant would be inlined, and each step would then need its own
    // kernels.
    std::array<int64_t, 2> stored{isReversed ? steps - 1 - count : count, -1};
    Tensor step = slice(x.constant({{DType::I64, {2}},
                                    reinterpret_cast<const char *>(&stored)}),
                        0, 0, 1);
    Tensor start = step.expand(row) * double(llvm::product_of(row));
    RecurrentState next =
        kind.step(r, projected.gather(start + x.iota(row)), state);
    if (r.node.has(SequenceLengths))
      for (auto [after, before] : llvm::zip_equal(next, state))
        after = (step < lengthsLike(one)).select(after, before);
    state = next;
    outputs.push_back(state[0].reshape({1, batch, r.size}));
  }
  if (isReversed)
    std::reverse(outputs.begin(), outputs.end());
  Tensor all = concat(outputs, 0);
  if (!r.node.has(SequenceLengths))
    return all;
  for (Tensor &last : state)
    last = (lengthsLike(one) > 0).select(last, last.full(0));
  Tensor lengths = lengthsLike(all.shape());
  return (coordinates(all, 0) < lengths).select(all, all.full(0));
}

static Expected<SmallVector<Activation>>
readActivations(OnnxNode &node, const CellKind &kind, int64_t directions) {
  SmallVector<StringRef> names = node.texts("activations");
  if (names.empty())
    for (int64_t each = 0; each < directions; ++each)
      llvm::append_range(names, kind.activations);
  size_t count = kind.activations.size();
  RB_TRY(
      require(names.size() == count * directions || names.size() == count * 2,
              "it needs {0} activations for each direction", count));
  SmallVector<double> none,
      alphas = node.reals("activation_alpha").value_or(none),
      betas = node.reals("activation_beta").value_or(none);
  ArrayRef<double> alphasLeft = alphas, betasLeft = betas;
  SmallVector<Activation> activations;
  for (StringRef name : names) {
    RB_TRY_ASSIGN(activations.emplace_back(),
                  Activation::parse(name, alphasLeft, betasLeft));
  }
  return activations;
}

/// Checks the inputs that do not depend on the layout.
static Error checkRecurrentInputs(OnnxNode &node, const CellKind &kind,
                                  const Tensor &x, int64_t directions,
                                  int64_t size) {
  int64_t width = kind.gates * size;
  auto check = [&](size_t index, ArrayRef<int64_t> shape, StringRef what) {
    return node.has(index) ? requireShape(node[index], shape, what)
                           : Error::success();
  };
  for (auto [index, features] :
       {std::pair(InputWeights, x.dim(2)), {HiddenWeights, size}}) {
    Shape shape{directions, width, features};
    if (kind.isQuantized)
      std::swap(shape[1], shape[2]);
    RB_TRY(check(index, shape, index == InputWeights ? "W" : "R"));
    RB_TRY(require(node[index].holdsFloats() != kind.isQuantized,
                   "its weights have the wrong type"));
  }
  RB_TRY(check(Biases, {directions, 2 * width}, "B"));
  RB_TRY(check(SequenceLengths, x.dim(1), "sequence_lens"));
  if (kind.states > 1)
    RB_TRY(check(Peepholes, {directions, 3 * size}, "P"));
  for (size_t index = 8; kind.isQuantized && index < 12; ++index)
    RB_TRY(require(node.has(index) && node[index].rank() > 0 &&
                       node[index].dim(0) == directions,
                   "it needs scales and zero points for each direction"));
  return Error::success();
}

static Expected<Tensor> importRecurrent(OnnxNode &node, const CellKind &kind) {
  constexpr int64_t maxSteps = 4096;
  node.ignore("output_sequence");
  RB_TRY_ASSIGN(StringRef way, node.choice("direction", {"forward", "reverse",
                                                         "bidirectional"}));
  RB_TRY(require(node[Sequence].rank() == 3 && node[Sequence].holdsFloats() &&
                     node[HiddenWeights].rank() == 3,
                 "its input and weights must have three axes, and its input "
                 "must hold floats"));
  // Layout 1 has the batch first, in the inputs and in the outputs.
  int64_t batchAxis = node.flag("layout") ? 0 : 1;
  Tensor x = moveAxis(node[Sequence], batchAxis, 1);
  int64_t directions = way == "bidirectional" ? 2 : 1, steps = x.dim(0),
          batch = x.dim(1),
          size = node[HiddenWeights].dim(kind.isQuantized ? 1 : 2);
  RB_TRY(require(steps > 0 && steps <= maxSteps,
                 "it has {0} steps, and from 1 to {1} are supported", steps,
                 maxSteps));
  RB_TRY(require(node.integer("hidden_size", size) == size,
                 "its hidden_size does not suit its weights"));
  RB_TRY(checkRecurrentInputs(node, kind, x, directions, size));
  RB_TRY_ASSIGN(SmallVector<Activation> activations,
                readActivations(node, kind, directions));
  if (node.has(SequenceLengths))
    node.values.limit(node[SequenceLengths], {1, double(steps + 1)});

  Shape stacked{directions, batch, size}, given = stacked;
  std::swap(given[1], given[batchAxis]);
  SmallVector<Tensor, 2> initial;
  for (size_t index :
       llvm::seq<size_t>(InitialHidden, InitialHidden + kind.states)) {
    Tensor state =
        node.has(index) ? node[index] : constantLike(x, 0.0, {}).expand(given);
    RB_TRY(requireShape(state, given, "initial state"));
    initial.push_back(moveAxis(state, batchAxis, 1));
  }

  SmallVector<Tensor, 2> outputs;
  SmallVector<SmallVector<Tensor, 2>, 2> finals(kind.states);
  for (int64_t direction = 0; direction < directions; ++direction) {
    Recurrence r{
        node,
        direction,
        kind.gates,
        size,
        kind.isQuantized,
        ArrayRef(activations).drop_front(direction * kind.activations.size()),
        node.real("clip")};
    RecurrentState state;
    for (const Tensor &both : initial)
      state.push_back(r.ownPart(both));
    bool isReversed = direction == 1 || way == "reverse";
    outputs.push_back(unrollSteps(r, kind, x, isReversed, state)
                          .reshape({steps, 1, batch, size}));
    for (auto [list, last] : llvm::zip_equal(finals, state))
      list.push_back(last.reshape({1, batch, size}));
  }
  for (ArrayRef<Tensor> list : finals)
    node.moreOutputs.push_back(moveAxis(concat(list, 0), 1, batchAxis));
  return moveAxis(concat(outputs, 1), 2, 2 * batchAxis);
}

void bench::addRecurrentOps(OpTable &ops) {
  auto add = [&](StringRef name, const CellKind &kind) {
    ops.add(
        name, 3, [kind](OnnxNode &n) { return importRecurrent(n, kind); },
        kind.isQuantized ? "as LSTM; a step's whole batch has one scale, as in "
                           "ONNX Runtime on one thread"
                         : "unrolled, for up to 4,096 steps");
  };
  ops.beginFamily("recurrent");
  add("RNN", {1, 1, {"Tanh"}, stepRnn});
  add("GRU", {3, 1, {"Sigmoid", "Tanh"}, stepGru});
  CellKind lstm{4, 2, {"Sigmoid", "Tanh", "Tanh"}, stepLstm};
  add("LSTM", lstm);
  lstm.isQuantized = true;
  add("com.microsoft.DynamicQuantizeLSTM", lstm);
}
