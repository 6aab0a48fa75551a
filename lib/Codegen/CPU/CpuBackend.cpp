//===- CpuBackend.cpp -----------------------------------------------------===//
//
// Which plans suit the CPU.
//
//===----------------------------------------------------------------------===//

#include "../Backends.h"
#include "../Translate.h"
#include "CpuEmitter.h"

using namespace mlir;
using namespace mlir::bench;
using llvm::divideCeilSigned;
using Kind = Action::Kind;

namespace {
class CpuBackend : public Backend {
public:
  explicit CpuBackend(Target target) : target(std::move(target)) {}

  int64_t version() const override { return codegenVersion; }

  Actions chooseTiles(const Contraction &c) const override;
  Actions chooseLoops(const IndexKernel &) const override { return {}; }

  int64_t elementsPerBlock() const override {
    constexpr int64_t vectorsPerTask = 64;
    return vectorsPerTask * target.lanes;
  }
  Error checkAction(Kind kind) const override {
    RB_TRY(require(kind != Kind::Local && kind != Kind::Group,
                   "a block on the CPU has one thread"));
    return require(kind != Kind::TensorCore && kind != Kind::Wgmma,
                   "the device has no tensor cores");
  }
  Error fitTiles(Plan &plan, const Contraction &c) const override;

  EmittedKernel
  emit(const IndexKernel &kernel, const Plan &plan,
       const std::optional<Contraction> &contraction) const override {
    return contraction
               ? emitStagedForCpu(kernel, plan, *contraction, target.lanes)
               : CpuEmitter(kernel, plan, target.lanes).run();
  }
  Error checkLibraries(StringRef, const CompileOptions &) const override {
    return Error::success();
  }
  std::string cacheKey(const CompileOptions &) const override {
    return formatStr("cpu {0} {1}", target.processor, target.features);
  }
  Expected<std::string>
  translate(ModuleOp module, const CompileOptions &options) const override {
    return translateToObject(module, target, options.stopAtLlvm);
  }

  Action firstTiles(const Contraction &c) const override {
    return {Kind::Stage,
            {0, 2 * target.lanes, 0, std::min<int64_t>(c.m.size(), 4),
             2 * target.lanes}};
  }
  Actions otherTiles(const Action &tiles) const override;
  int64_t opLimit() const override { return 3000; }
  Footprint footprintOf(const Plan &plan) const override {
    StageAction stage = plan.stage.value_or(StageAction());
    return {1, stage.registerM * stage.registerN / target.lanes,
            stage.registerM, stage.registerN};
  }

private:
  Target target;
};
} // namespace

SmallVector<std::pair<int64_t, int64_t>>
bench::registerTilesOf(const Target &target) {
  // Besides the sums, a step needs a register for each vector of a row, and one
  // more.
  int64_t v = target.lanes;
  if (target.vectorRegisters >= 32)
    return {{8, 3 * v}, {6, 4 * v}, {12, 2 * v}, {16, v}};
  return {{4, 3 * v}, {6, 2 * v}, {8, v}};
}

static int64_t roundUp(int64_t size, int64_t unit) {
  return divideCeilSigned(size, unit) * unit;
}

/// The tile, of at most `limit`, that cuts `size` most evenly.
static int64_t evenTile(int64_t size, int64_t limit) {
  return divideCeilSigned(size, divideCeilSigned(size, limit));
}

/// The register tile that wastes least on `c`.
static std::pair<int64_t, int64_t> chooseRegisterTile(const Contraction &c,
                                                      const Target &target,
                                                      bool resumesSums) {
  auto cost = [&](std::pair<int64_t, int64_t> tile) {
    auto [rows, columns] = tile;
    int64_t vectors = columns / target.lanes;
    // Overhang is wasted work, and a thin tile loads more for each product.
    double work = double(roundUp(c.m.size(), rows)) *
                  double(roundUp(c.n.size(), columns)) *
                  (vectors == 1 ? 1.4 : 1 + 0.1 / double(vectors));
    // If the sums start from memory and no register is spare, LLVM spills one
    // of them, which halves the speed.
    bool spills =
        resumesSums && (rows + 1) * vectors + 1 >= target.vectorRegisters;
    return spills ? 2 * work : work;
  };
  return *llvm::min_element(registerTilesOf(target),
                            [&](auto a, auto b) { return cost(a) < cost(b); });
}

Actions CpuBackend::chooseTiles(const Contraction &c) const {
  int64_t m = c.m.size(), n = c.n.size(), k = c.k.size();
  auto [rows, columns] = chooseRegisterTile(c, target, /*resumesSums=*/false);
  // A block's panels stay in L2, and there must be enough blocks to keep the
  // threads evenly busy.
  constexpr int64_t panelFloats = 64 << 10, enoughBlocks = 64, maxPanels = 16,
                    chunk = 256;
  int64_t panels = c.batch.size() * divideCeilSigned(n, columns);
  if (c.batch.size() == 1 && m <= n && double(m) * double(k) <= 1 << 22 &&
      k * columns <= 2 * panelFloats) {
    // A small `a`, such as a convolution's weight, is packed once for all
    // blocks.
    int64_t count = std::clamp<int64_t>(
        std::min(panelFloats / (k * columns), panels / enoughBlocks), 1,
        maxPanels);
    return {{Kind::Stage, {0, columns * count, 0, rows, columns}}};
  }
  std::tie(rows, columns) =
      chooseRegisterTile(c, target, /*resumesSums=*/k > chunk);
  int64_t tileK = evenTile(k, chunk), tileM = evenTile(m, 512),
          tileN = evenTile(n, std::min<int64_t>(panelFloats / tileK, 512));
  if (k < 8 * chunk && c.batch.size() == 1 && tileM == m && tileN == n)
    tileM = evenTile(m, std::max<int64_t>(m / 4, 8 * rows));
  Actions actions{{Kind::Stage, {tileM, tileN, tileK, rows, columns}}};
  addParts(actions, c, tileM, tileN, 16, 4 * chunk);
  return actions;
}

// Rounds the tiles to whole register tiles, and to no more than there is.
Error CpuBackend::fitTiles(Plan &plan, const Contraction &c) const {
  StageAction &stage = *plan.stage;
  RB_TRY(require(stage.registerN % target.lanes == 0 &&
                     stage.registerM * stage.registerN <= 64 * target.lanes,
                 "a register tile has up to 64 whole vectors"));
  auto fit = [](int64_t &tile, int64_t size, int64_t unit) {
    tile = divideCeilSigned(std::min(tile, size), unit) * unit;
  };
  fit(stage.tileM, c.m.size(), stage.registerM);
  fit(stage.tileN, c.n.size(), stage.registerN);
  fit(stage.tileK, c.k.size(), target.lanes);
  if (stage.tileK >= c.k.size())
    stage.tileK = 0;
  constexpr double maxPacked = 1 << 28, maxPerBlock = 1 << 26;
  auto rows = double(stage.tileM > 0 ? stage.tileM : c.m.size()),
       terms = double(stage.tileK > 0 ? stage.tileK : c.k.size());
  double packed = stage.tileM > 0 ? 0
                                  : double(c.batch.size()) * (rows + 64) *
                                        double(c.k.size() + 64);
  return require(packed <= maxPacked && (terms + (stage.tileK > 0 ? rows : 0)) *
                                                double(stage.tileN + 64) <=
                                            maxPerBlock,
                 "its packed copies would be too large");
}

Actions CpuBackend::otherTiles(const Action &tiles) const {
  ArrayRef<int64_t> n = tiles.numbers;
  Actions others;
  for (auto [rows, columns] : registerTilesOf(target))
    others.push_back(withNumbers(tiles, {{3, rows}, {4, columns}}));
  // Each of these is 0 for everything.
  others.push_back(withNumbers(tiles, {{0, n[0] == 0 ? 256 : 0}}));
  others.push_back(withNumbers(tiles, {{2, n[2] == 0 ? 256 : 0}}));
  others.push_back(
      withNumbers(tiles, {{1, 4 * n[1]}, {2, n[2] == 0 ? 256 : n[2] / 2}}));
  for (size_t position = 0; position < 3; ++position)
    for (int64_t size : {n[position] * 2, n[position] / 2})
      others.push_back(withNumbers(tiles, {{position, size}}));
  return others;
}

std::unique_ptr<Backend> bench::createCpuBackend(const Target &target) {
  return std::make_unique<CpuBackend>(target);
}
