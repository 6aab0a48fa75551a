//===- Planner.cpp --------------------------------------------------------===//
//
// Making a plan from actions, each of which must be legal.
//
//===----------------------------------------------------------------------===//

#include "Backends.h"
#include "Strides.h"

#include <set>

using namespace mlir;
using namespace mlir::bench;
using llvm::divideCeilSigned;
using Kind = Action::Kind;

namespace {
class Planner {
public:
  Planner(const IndexKernel &kernel, const Target &target);

  Error apply(const Action &action);
  Expected<Plan> finish();

private:
  /// What is left of `axis` after any splits.
  Expected<Piece *> findRest(int64_t axis);
  Error split(Piece &rest, Piece::Kind kind, int64_t amount, bool fromTop);
  Error applySplit(const Action &action);
  Error pad(Piece &rest, int64_t multiple);
  Error chooseTiles(const Action &action);
  Error finishStage();
  Error makeVectors(int64_t axis);
  Error finishLoops();

  const IndexKernel &kernel;
  std::unique_ptr<Backend> backend;
  Plan plan;
  bool hasMovedAxes = false, hasCutAxes = false;
  /// The actions without numbers that have been applied.
  std::set<Kind> switches;
  std::optional<int64_t> vectorAxis;
};
} // namespace

Planner::Planner(const IndexKernel &kernel, const Target &target)
    : kernel(kernel), backend(Backend::create(target)) {
  plan.split = {backend->elementsPerBlock()};
  auto add = [&](const RangeSet &set, Piece::Kind kind) {
    for (uop::RangeOp range : set.ranges)
      plan.pieces.push_back(
          {kind, int64_t(range.getAxis()), int64_t(range.getExtent())});
  };
  add(kernel.outputs, Piece::Kind::Global);
  add(kernel.terms(), Piece::Kind::Reduce);
}

Expected<Piece *> Planner::findRest(int64_t axis) {
  for (Piece &piece : plan.pieces)
    if (piece.axis == axis && (piece.kind == Piece::Kind::Global ||
                               piece.kind == Piece::Kind::Reduce))
      return &piece;
  return makeError("there is no axis {0}", axis);
}

Error Planner::split(Piece &rest, Piece::Kind kind, int64_t amount,
                     bool fromTop) {
  amount = amount == 0 ? rest.extent : amount;
  RB_TRY(require(amount > 1 && rest.extent % amount == 0,
                 "the amount does not divide what is left of the axis"));
  rest.extent /= amount;
  Piece piece{kind, rest.axis, amount,
              fromTop ? rest.stride * rest.extent : rest.stride};
  rest.stride *= fromTop ? 1 : amount;
  plan.pieces.push_back(piece);
  hasCutAxes = true;
  return Error::success();
}

Error Planner::applySplit(const Action &action) {
  constexpr std::array kinds{Piece::Kind::Upcast, Piece::Kind::Unroll,
                             Piece::Kind::Local, Piece::Kind::Group};
  RB_TRY_ASSIGN(Piece * rest, findRest(action.numbers[0]));
  bool takesOutput = action.kind == Kind::Upcast || action.kind == Kind::Local;
  RB_TRY(
      require(takesOutput == (rest->kind == Piece::Kind::Global),
              takesOutput ? "the axis is reduced" : "the axis is not reduced"));
  return split(*rest, kinds[size_t(action.kind)], action.numbers[1],
               action.fromTop);
}

Error Planner::pad(Piece &rest, int64_t multiple) {
  RB_TRY(require(llvm::count_if(plan.pieces,
                                [&](const Piece &piece) {
                                  return piece.axis == rest.axis;
                                }) == 1,
                 "the axis is already split"));
  RB_TRY(require(multiple > 1 && rest.extent % multiple != 0,
                 "it would add nothing"));
  rest.extent = divideCeilSigned(rest.extent, multiple) * multiple;
  hasCutAxes = true;
  return Error::success();
}

Error Planner::chooseTiles(const Action &action) {
  ArrayRef<int64_t> n = action.numbers;
  plan.stage = sortAxes(kernel);
  RB_TRY(require(plan.stage.has_value(), "it is not one sum of products"));
  auto tiles = std::tie(plan.stage->tileM, plan.stage->tileN, plan.stage->tileK,
                        plan.stage->registerM, plan.stage->registerN);
  plan.tensorCore.reset();
  if (action.kind == Kind::Wgmma) {
    tiles = std::tuple(n[0], n[1], 64, 16, n[1]);
    plan.tensorCore = {/*usesWarpgroups=*/true, n.back()};
    return Error::success();
  }
  tiles = std::tuple(n[0], n[1], n[2], n[3], n[4]);
  if (action.kind == Kind::TensorCore)
    plan.tensorCore = {/*usesWarpgroups=*/false, n.back()};
  return Error::success();
}

Error Planner::apply(const Action &action) {
  RB_TRY(backend->checkAction(action.kind));
  if (action.kind <= Kind::Group)
    return applySplit(action);
  if (action.choosesTiles())
    return chooseTiles(action);
  switch (action.kind) {
  case Kind::Swap: {
    RB_TRY_ASSIGN(Piece * first, findRest(action.numbers[0]));
    RB_TRY_ASSIGN(Piece * second, findRest(action.numbers[1]));
    RB_TRY(require(first != second && first->kind == second->kind,
                   "it needs two output axes, or two reduced ones"));
    std::swap(*first, *second);
    hasMovedAxes = true;
    hasCutAxes |= first->kind == Piece::Kind::Global;
    return Error::success();
  }
  case Kind::Pad: {
    RB_TRY_ASSIGN(Piece * rest, findRest(action.numbers[0]));
    return pad(*rest, action.numbers[1]);
  }
  case Kind::SplitReduce:
    return require(std::exchange(plan.parts, action.numbers[0]) == 1 &&
                       plan.parts > 1,
                   "it needs two parts or more, and is done once");
  case Kind::Vector:
    plan.vectorsPerStep = action.numbers[1];
    hasCutAxes = true;
    return require(!std::exchange(vectorAxis, action.numbers[0]) &&
                       plan.vectorsPerStep >= 1 && plan.vectorsPerStep <= 16,
                   "it takes 1 to 16 vectors, and is done once");
  default:
    return require(switches.insert(action.kind).second, "it is done once");
  }
}

Error Planner::finishStage() {
  StageAction &stage = *plan.stage;
  RB_TRY(require(!hasCutAxes, "a staged kernel's axes cannot be split or "
                              "padded, nor its outputs swapped"));
  RB_TRY(require(stage.tileN > 0 && stage.registerM > 0 && stage.registerN > 0,
                 "a tile cannot be empty"));
  for (const Piece &piece : std::exchange(plan.pieces, {}))
    if (piece.kind == Piece::Kind::Reduce)
      stage.k.push_back(piece.axis);
  if (switches.contains(Kind::Transpose))
    std::swap(stage.m, stage.n);
  stage.packsA = switches.contains(Kind::PackA);
  stage.packsB = switches.contains(Kind::PackB);
  if (plan.tensorCore)
    plan.tensorCore->copiesAsync = switches.contains(Kind::AsyncCopy);
  RB_TRY_ASSIGN(Contraction c, matchContraction(kernel, stage));
  RB_TRY(require(!c.k.ranges.empty(), "it sums nothing"));
  // A step of `wgmma` takes 128 bytes of each row.
  if (std::optional<NarrowOperand> a = matchNarrow(c.a);
      a && plan.tensorCore && plan.tensorCore->usesWarpgroups)
    stage.tileK = 128 * 8 / a->type.getIntOrFloatBitWidth();
  // A strided convolution still reads nearly in order along its own axis.
  auto liesAlongK = [&](Value operand, const RangeSet &own) {
    return strideOf(kernel, operand, c.k.ranges.back()) == 1 &&
           (own.ranges.empty() ||
            strideOf(kernel, operand, own.ranges.back()) > 4);
  };
  stage.aAlongK = liesAlongK(c.a, c.m);
  stage.bAlongK = liesAlongK(c.b, c.n);
  RB_TRY(require(plan.parts <= std::max<int64_t>(c.k.size() / 8, 1),
                 "the sum is too short for that many parts"));
  return backend->fitTiles(plan, c);
}

/// The vectors count through `axis` and the later ones of its kind, as one.
Error Planner::makeVectors(int64_t axis) {
  RB_TRY_ASSIGN(Piece * first, findRest(axis));
  RB_TRY(require(first->extent > 1, "nothing is left of the vector's axis"));
  Piece::Kind kind = first->kind;
  for (Piece &piece :
       llvm::make_range(first, std::to_address(plan.pieces.end())))
    if (piece.kind == kind)
      piece.kind = Piece::Kind::Vector;
  return require(llvm::all_of(plan.pieces,
                              [&](const Piece &piece) {
                                return piece.kind == Piece::Kind::Vector ||
                                       !plan.has(Piece::Kind::Vector,
                                                 piece.axis) ||
                                       (piece.kind == Piece::Kind::Part &&
                                        piece.axis == axis);
                              }),
                 "the axes of a vector cannot be split");
}

Error Planner::finishLoops() {
  RB_TRY(require(switches.empty(),
                 "only a staged kernel can be transposed or packed"));
  if (plan.parts > 1) {
    auto longest =
        llvm::max_element(plan.pieces, [&](const Piece &a, const Piece &b) {
          auto length = [&](const Piece &piece) {
            return piece.kind == Piece::Kind::Reduce &&
                           piece.extent % plan.parts == 0
                       ? piece.extent
                       : 0;
          };
          return length(a) < length(b);
        });
    RB_TRY(require(longest != plan.pieces.end() &&
                       longest->kind == Piece::Kind::Reduce,
                   "no reduced axis divides into that many parts"));
    RB_TRY(split(*longest, Piece::Kind::Part, plan.parts, /*fromTop=*/true));
  }
  if (vectorAxis)
    RB_TRY(makeVectors(*vectorAxis));
  auto sizeOf = [&](Piece::Kind kind) { return double(plan.sizeOf(kind)); };
  double threads = sizeOf(Piece::Kind::Local) * sizeOf(Piece::Kind::Group),
         copies = sizeOf(Piece::Kind::Upcast) * double(plan.vectorsPerStep);
  RB_TRY(require(
      threads <= 1024 && copies * sizeOf(Piece::Kind::Unroll) <= 4096,
      "a block has up to 1024 threads, and a thread up to 4096 copies"));
  RB_TRY(
      require(sizeOf(Piece::Kind::Group) == 1 || threads * copies <= 12 << 10,
              "the group's sums do not fit in shared memory"));
  RB_TRY(require(!hasCutAxes ||
                     sizeOf(Piece::Kind::Global) * sizeOf(Piece::Kind::Part) <
                         0x1p30,
                 "the kernel is too large for that"));
  if (!hasCutAxes && !hasMovedAxes)
    plan.pieces.clear();
  return Error::success();
}

Expected<Plan> Planner::finish() {
  RB_TRY(require(!switches.contains(Kind::AsyncCopy) || plan.tensorCore,
                 "only tensor cores take asynchronous copies"));
  RB_TRY(
      require(plan.parts == 1 ||
                  double(plan.parts) * double(kernel.outputs.size()) <= 1 << 28,
              "the parts' sums would be too large"));
  RB_TRY(plan.stage ? finishStage() : finishLoops());
  RB_TRY(checkPlan(kernel, plan));
  return plan;
}

Expected<Plan> bench::applyActions(const IndexKernel &kernel,
                                   ArrayRef<Action> actions,
                                   const Target &target) {
  Planner planner(kernel, target);
  for (const Action &action : actions)
    RB_TRY(withContext(action.str(), planner.apply(action)));
  return planner.finish();
}
