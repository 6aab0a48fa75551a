#include "RewriteBench/Tune/SearchSpace.h"

#include "RewriteBench/Codegen/Backend.h"
#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Trace/Pipeline.h"

using namespace mlir;
using namespace mlir::bench;
using Kind = Action::Kind;

namespace {
class KernelSpace : public SearchSpace {
public:
  KernelSpace(Target target, bool pads)
      : target(std::move(target)), pads(pads) {}

  Error open(StringRef group) {
    RB_TRY_ASSIGN(module, parseModule(*context, group, "<group>"));
    RB_TRY(finishLowering(*module));
    return IndexKernel::analyze(*module).moveInto(kernel);
  }

  std::vector<std::string> starts() const override;
  std::optional<Candidate> describe(StringRef text) const override;
  std::vector<std::string> neighbours(StringRef text) const override;

private:
  Actions loopActions() const;

  Target target;
  std::unique_ptr<Backend> backend = Backend::create(target);
  bool pads;
  std::unique_ptr<MLIRContext> context = createContext();
  OwningOpRef<ModuleOp> module;
  IndexKernel kernel;
};
} // namespace

std::vector<std::string> KernelSpace::starts() const {
  Actions usual = chooseActions(kernel, target);
  if (usual.empty() || llvm::any_of(usual, std::mem_fn(&Action::choosesTiles)))
    return {printActions(usual)};
  return {printActions(usual), ""};
}

std::optional<Candidate> KernelSpace::describe(StringRef text) const {
  std::optional<Actions> actions = expectedToOptional(parseActions(text));
  std::optional<Plan> plan =
      actions ? expectedToOptional(applyActions(kernel, *actions, target))
              : std::nullopt;
  if (!plan)
    return std::nullopt;
  Backend::Footprint footprint = backend->footprintOf(*plan);
  Candidate candidate{
      text.str(), plan->str(),
      plan->sizeOf(Piece::Kind::Upcast) * plan->sizeOf(Piece::Kind::Unroll) *
          plan->vectorsPerStep,
      footprint.threads,
      double(kernel.outputs.size()) * double(kernel.terms().size())};
  if (!plan->pieces.empty())
    candidate.arithmetic = llvm::product_of(llvm::map_range(
        plan->pieces, [](const Piece &piece) { return double(piece.extent); }));
  if (const std::optional<StageAction> &stage = plan->stage) {
    Contraction c = cantFail(matchContraction(kernel, *stage));
    auto overhang = [](int64_t size, int64_t unit) {
      return double(llvm::alignTo(size, unit)) / double(size);
    };
    candidate.arithmetic *= overhang(c.m.size(), footprint.rows) *
                            overhang(c.n.size(), footprint.columns);
    candidate.upcast = footprint.sums;
  }
  return candidate;
}

Actions KernelSpace::loopActions() const {
  Actions actions;
  auto add = [&](Kind kind, const RangeSet &set, ArrayRef<int64_t> amounts,
                 bool fromTop = false) {
    for (uop::RangeOp range : llvm::reverse(set.ranges))
      for (int64_t amount : amounts)
        actions.push_back({kind, {int64_t(range.getAxis()), amount}, fromTop});
  };
  add(Kind::Unroll, kernel.terms(), {0, 4, 7});
  for (const RangeSet &set : {kernel.outputs, kernel.terms()})
    add(Kind::Vector, set, {1, 2, 4});
  add(Kind::Upcast, kernel.outputs, {2, 4, 8, 3, 5, 7, 0});
  add(Kind::Upcast, kernel.outputs, {2, 4}, /*fromTop=*/true);
  add(Kind::Local, kernel.outputs, {2, 4, 7, 8, 16, 32, 0});
  add(Kind::Local, kernel.outputs, {16}, /*fromTop=*/true);
  add(Kind::Group, kernel.terms(), {4, 8, 16, 32, 128, 0});
  add(Kind::Group, kernel.terms(), {16, 32, 256}, /*fromTop=*/true);
  if (pads)
    for (const RangeSet &set : {kernel.outputs, kernel.terms()})
      add(Kind::Pad, set, {4, 32});
  if (std::optional<Contraction> c = findContraction(kernel))
    actions.push_back(backend->firstTiles(*c));
  return actions;
}

std::vector<std::string> KernelSpace::neighbours(StringRef text) const {
  Actions base = cantFail(parseActions(text));
  auto tiles = llvm::find_if(base, std::mem_fn(&Action::choosesTiles));
  Actions moves =
      tiles == base.end() ? loopActions() : backend->otherTiles(*tiles);
  moves.insert(
      moves.end(),
      {{Kind::Transpose}, {Kind::AsyncCopy}, {Kind::PackA}, {Kind::PackB}});
  for (int64_t parts : {2, 4, 16})
    moves.push_back({Kind::SplitReduce, {parts}});
  for (const RangeSet &set : {kernel.outputs, kernel.terms()})
    for (auto [index, first] : llvm::enumerate(set.ranges))
      for (uop::RangeOp second : llvm::drop_begin(set.ranges, index + 1))
        moves.push_back({Kind::Swap,
                         {int64_t(uop::RangeOp(first).getAxis()),
                          int64_t(second.getAxis())}});

  std::vector<std::string> results;
  for (const Action &move : moves) {
    Actions next = base;
    // Of these there is only one, so a move replaces it, or takes it back.
    bool isSingle = move.kind >= Kind::Stage;
    llvm::erase_if(next, [&](const Action &old) {
      return isSingle && (old.kind == move.kind ||
                          (old.choosesTiles() && move.choosesTiles()));
    });
    if (!isSingle || move.choosesTiles() || !llvm::is_contained(base, move))
      next.push_back(move);
    results.push_back(printActions(next));
  }
  return results;
}

Expected<std::unique_ptr<SearchSpace>>
SearchSpace::create(StringRef group, const Target &target, bool pads) {
  auto space = std::make_unique<KernelSpace>(target, pads);
  RB_TRY(space->open(group));
  return space;
}
