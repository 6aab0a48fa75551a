//===- CpuBackend.cpp -----------------------------------------------------===//
//
// Which plans suit the CPU.
//
//===----------------------------------------------------------------------===//

#include "../Backends.h"
#include "../Translate.h"
#include "CpuEmitter.h"
#include "CpuHeuristic.h"

using namespace mlir;
using namespace mlir::bench;
using llvm::divideCeilSigned;
using Kind = Action::Kind;

namespace {
class CpuBackend : public Backend {
public:
  explicit CpuBackend(Target target) : target(std::move(target)) {}

  int64_t version() const override { return codegenVersion; }

  Actions chooseTiles(const Contraction &c) const override {
    return chooseCpuTiles(c, target);
  }
  Actions chooseLoops(const IndexKernel &kernel) const override {
    return chooseCpuLoops(kernel, target);
  }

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
    if (contraction)
      return emitStagedForCpu(kernel, plan, *contraction, target.lanes);
    if (plan.sizeOf(Piece::Kind::Vector) > 1)
      return emitVectorLoops(kernel, plan, target.lanes);
    return CpuEmitter(kernel, plan, target.lanes).run();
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
  // Tiles overhang their axes, and lines are padded.
  auto packed = [&](const RangeSet &own, int64_t tile) {
    return double(c.batch.size()) * double(own.size() + tile + 64) *
           std::ceil(double(c.k.size()) / terms) * (terms + 64);
  };
  bool packsA = stage.packsA || stage.tileM == 0;
  return require((!packsA || packed(c.m, stage.tileM) <= maxPacked) &&
                     (!stage.packsB || packed(c.n, stage.tileN) <= maxPacked) &&
                     (terms + (stage.tileK > 0 ? rows : 0)) *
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
