#include "RewriteBench/Tune/SearchSpace.h"

#include "RewriteBench/Codegen/Actions.h"
#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Execute/Pipeline.h"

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
  RangeSet reduced() const {
    return kernel.reductions.size() == 1
               ? RangeSet::of(kernel.reductions.front())
               : RangeSet();
  }
  Actions otherTiles(const Action &tiles) const;
  Actions loopActions() const;

  Target target;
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
  bool isCpu = target.kind == DeviceKind::Cpu;
  Candidate candidate{text.str(), plan->str(),
                      plan->sizeOf(Piece::Kind::Upcast) *
                          plan->sizeOf(Piece::Kind::Unroll),
                      isCpu ? 1 : plan->threads(),
                      double(kernel.outputs.size()) * double(reduced().size())};
  if (!plan->pieces.empty())
    candidate.arithmetic = llvm::product_of(llvm::map_range(
        plan->pieces, [](const Piece &piece) { return double(piece.extent); }));
  if (const std::optional<StageAction> &stage = plan->stage) {
    Contraction c = cantFail(matchContraction(kernel, *stage));
    auto overhang = [](int64_t size, int64_t unit) {
      return double(llvm::alignTo(size, unit)) / double(size);
    };
    candidate.arithmetic *=
        overhang(c.m.size(), isCpu ? stage->registerM : stage->tileM) *
        overhang(c.n.size(), isCpu ? stage->registerN : stage->tileN);
    // A tensor core takes 16 by 8 at once.
    candidate.upcast = stage->registerM * stage->registerN /
                       (plan->tensorCore ? 128 : 1) /
                       (isCpu ? target.lanes : 1);
  }
  return candidate;
}

Actions KernelSpace::otherTiles(const Action &tiles) const {
  Actions others;
  auto vary = [&](std::initializer_list<std::pair<size_t, int64_t>> changes) {
    others.push_back(tiles);
    for (auto [index, number] : changes)
      others.back().numbers[index] = number;
  };
  ArrayRef<int64_t> n = tiles.numbers;
  bool isCpu = target.kind == DeviceKind::Cpu;
  if (isCpu) {
    for (auto [rows, columns] : registerTilesOf(target))
      vary({{3, rows}, {4, columns}});
    // Each of these is 0 for everything.
    vary({{0, n[0] == 0 ? 256 : 0}});
    vary({{2, n[2] == 0 ? 256 : 0}});
    vary({{1, 4 * n[1]}, {2, n[2] == 0 ? 256 : n[2] / 2}});
  }
  size_t sizes = tiles.kind == Kind::Wgmma ? 2 : 5;
  for (size_t index = 0; index < (isCpu ? 3 : sizes); ++index) {
    vary({{index, n[index] * 2}});
    vary({{index, n[index] / 2}});
    // A tile and its register tile together keep the number of threads.
    if (index >= 3) {
      vary({{index, n[index] * 2}, {index - 3, n[index - 3] * 2}});
      vary({{index, n[index] / 2}, {index - 3, n[index - 3] / 2}});
    }
  }
  if (tiles.kind != Kind::Stage) {
    vary({{sizes, n[sizes] + 1}});
    vary({{sizes, n[sizes] - 1}});
    others.push_back(
        tiles.kind == Kind::Wgmma
            ? Action{Kind::TensorCore, {n[0], n[1], 64, 32, 32, n[2]}}
            : Action{Kind::Wgmma, {n[0], n[1], n[5]}});
  }
  return others;
}

Actions KernelSpace::loopActions() const {
  Actions actions;
  auto add = [&](Kind kind, const RangeSet &set, ArrayRef<int64_t> amounts,
                 bool fromTop = false) {
    for (uop::RangeOp range : llvm::reverse(set.ranges))
      for (int64_t amount : amounts)
        actions.push_back({kind, {int64_t(range.getAxis()), amount}, fromTop});
  };
  add(Kind::Unroll, reduced(), {0, 4, 7});
  add(Kind::Upcast, kernel.outputs, {2, 4, 8, 3, 5, 7, 0});
  add(Kind::Upcast, kernel.outputs, {2, 4}, /*fromTop=*/true);
  add(Kind::Local, kernel.outputs, {2, 4, 7, 8, 16, 32, 0});
  add(Kind::Local, kernel.outputs, {16}, /*fromTop=*/true);
  add(Kind::Group, reduced(), {4, 8, 16, 32, 128, 0});
  add(Kind::Group, reduced(), {16, 32, 256}, /*fromTop=*/true);
  if (pads)
    for (const RangeSet &set : {kernel.outputs, reduced()})
      add(Kind::Pad, set, {4, 32});
  if (std::optional<Contraction> c = findContraction(kernel);
      c && target.kind == DeviceKind::Cpu)
    actions.push_back({Kind::Stage,
                       {0, 2 * target.lanes, 0,
                        std::min<int64_t>(c->m.size(), 4), 2 * target.lanes}});
  else if (c)
    actions.push_back({Kind::Stage, {32, 32, 8, 4, 4}});
  return actions;
}

std::vector<std::string> KernelSpace::neighbours(StringRef text) const {
  Actions base = cantFail(parseActions(text));
  auto tiles = llvm::find_if(base, std::mem_fn(&Action::choosesTiles));
  Actions moves = tiles == base.end() ? loopActions() : otherTiles(*tiles);
  moves.insert(moves.end(), {{Kind::Transpose}, {Kind::AsyncCopy}});
  for (int64_t parts : {2, 4, 16})
    moves.push_back({Kind::SplitReduce, {parts}});
  for (const RangeSet &set : {kernel.outputs, reduced()})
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
