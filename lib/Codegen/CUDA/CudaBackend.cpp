//===- CudaBackend.cpp ----------------------------------------------------===//
//
// Which plans suit a GPU.
//
//===----------------------------------------------------------------------===//

#include "../Backends.h"
#include "../Translate.h"
#include "GpuEmitter.h"
#include "GpuLoops.h"
#include "RewriteBench/Dialect/Text.h"

using namespace mlir;
using namespace mlir::bench;
using Kind = Action::Kind;

namespace {
class CudaBackend : public Backend {
public:
  explicit CudaBackend(Target target) : target(std::move(target)) {}

  int64_t version() const override { return 4; }

  bool isWorthStaging(const Contraction &c) const override {
    return std::min(c.m.size(), c.n.size()) > fewVectors;
  }
  Actions chooseTiles(const Contraction &c) const override;
  Actions chooseLoops(const IndexKernel &kernel) const override {
    return chooseGpuLoops(kernel);
  }

  int64_t elementsPerBlock() const override { return 256; }
  Error checkAction(Kind kind) const override {
    RB_TRY(require(kind != Kind::Vector && kind != Kind::PackA &&
                       kind != Kind::PackB,
                   "it is only for the CPU"));
    RB_TRY(require(kind != Kind::Wgmma || target.isHopper,
                   "only Hopper has wgmma"));
    return require(kind != Kind::TensorCore || target.hasTensorCores(),
                   "the device has no tensor cores");
  }
  Error fitTiles(Plan &plan, const Contraction &c) const override;

  EmittedKernel
  emit(const IndexKernel &kernel, const Plan &plan,
       const std::optional<Contraction> &contraction) const override {
    if (!contraction)
      return GpuEmitter(kernel, plan).run();
    return (plan.tensorCore ? emitForTensorCores
                            : emitStagedForGpu)(kernel, plan, *contraction);
  }
  Error checkLibraries(StringRef group,
                       const CompileOptions &options) const override;
  std::string cacheKey(const CompileOptions &options) const override {
    return formatStr(
        "{0} {1} {2}", nameOf(target.kind), target.processor,
        expectedToOptional(findLibdevice(options.cudaRoot)).value_or(""));
  }
  Expected<std::string>
  translate(ModuleOp module, const CompileOptions &options) const override {
    return translateToPtx(module, target, options.cudaRoot);
  }

  Action firstTiles(const Contraction &) const override {
    return {Kind::Stage, {32, 32, 8, 4, 4}};
  }
  Actions otherTiles(const Action &tiles) const override;
  // A thread of a 64x64 warp tile finishes 128 sums, each with ops of its own.
  int64_t opLimit() const override { return 12000; }
  Footprint footprintOf(const Plan &plan) const override {
    StageAction stage = plan.stage.value_or(StageAction());
    // A tensor core takes 16 by 8 at once.
    return {plan.threads(),
            stage.registerM * stage.registerN / (plan.tensorCore ? 128 : 1),
            stage.tileM, stage.tileN};
  }

private:
  Target target;
};
} // namespace

Actions CudaBackend::chooseTiles(const Contraction &c) const {
  std::optional<NarrowOperand> a = matchNarrow(c.a), b = matchNarrow(c.b);
  bool usesCores = target.hasTensorCores() && a && b && a->type == b->type;
  // Of hand-written f32 tiles, 64x128 was fastest over ResNet50 on an H200.
  int64_t tileM = usesCores && c.m.size() > 64 ? 128 : 64,
          tileN = c.n.size() > 64 ? 128 : 64;
  // Two blocks of 128x128 leave registers for an epilogue that reads four
  // buffers, besides the output and the operands. One with more would spill.
  if (tileM == 128 && c.sum->getBlock()->getNumArguments() > 3 + 4)
    tileN = 64;
  // Smaller tiles, and then parts of the sum, give each processor a block.
  for (int64_t *tile : {&tileN, &tileM})
    if (countTiles(c, tileM, tileN) < gpuProcessors)
      *tile = 64;
  Actions actions{{Kind::Stage, {tileM, tileN, 8, 8, tileN / 16}}};
  if (usesCores)
    actions = {{Kind::TensorCore,
                {tileM, tileN, a->type.isF32() ? 16 : 32, tileM / 2, 32, 3}},
               {Kind::AsyncCopy}};
  constexpr int64_t fewestTerms = 128;
  addParts(actions, c, tileM, tileN, 2 * gpuProcessors, fewestTerms);
  return actions;
}

Error CudaBackend::fitTiles(Plan &plan, const Contraction &c) const {
  const StageAction &stage = *plan.stage;
  int64_t unit = plan.tensorCore ? 16 : 4;
  RB_TRY(require(stage.tileM > 0 && stage.tileK > 0 && stage.tileM <= 512 &&
                     stage.tileN <= 512 && stage.tileK <= 64,
                 "a tile has 1 to 512 rows and columns, and 1 to 64 terms"));
  RB_TRY(require(stage.registerM % unit == 0 && stage.registerN % unit == 0 &&
                     stage.tileM % stage.registerM == 0 &&
                     stage.tileN % stage.registerN == 0,
                 "the register tile does not suit the tile"));
  int64_t threads = plan.threads(), sums = stage.tileM * stage.tileN / threads;
  RB_TRY(require(threads <= 1024 && sums <= 128 &&
                     threads * (sums + 48) <= 1 << 16,
                 "a block would have too many threads or registers"));
  if (!plan.tensorCore) {
    for (auto [width, alongK] : {std::pair(stage.tileM, stage.aAlongK),
                                 std::pair(stage.tileN, stage.bAlongK)})
      RB_TRY(require(threads % (alongK ? stage.tileK : width) == 0 &&
                         width * stage.tileK % threads == 0,
                     "the threads cannot share a tile's copy evenly"));
    return require(8 * stage.tileK * (stage.tileM + stage.tileN + 8) <=
                       48 << 10,
                   "the tiles do not fit in shared memory");
  }
  std::optional<NarrowOperand> operand = matchNarrow(c.a);
  int64_t rowBytes = stage.tileK * (operand && operand->type.isF32() ? 4 : 2),
          stages = plan.tensorCore->stages;
  RB_TRY(require(stage.tileM * rowBytes / 16 % threads == 0 &&
                     stage.tileN * rowBytes / 16 % threads == 0,
                 "the threads cannot share a tile's copy evenly"));
  RB_TRY(require(!plan.tensorCore->usesWarpgroups || stage.tileM % 64 == 0,
                 "a warpgroup has 64 rows"));
  return require(stages >= 2 && stages <= 8 &&
                     stages * (stage.tileM + stage.tileN) * rowBytes <=
                         (target.isHopper ? 226 : 98) << 10,
                 "it needs 2 to 8 stages that fit in shared memory");
}

Error CudaBackend::checkLibraries(StringRef group,
                                  const CompileOptions &options) const {
  if (target.kind == DeviceKind::Sim ||
      expectedToOptional(findLibdevice(options.cudaRoot)))
    return Error::success();
  std::unique_ptr<MLIRContext> context = createContext();
  RB_TRY_ASSIGN(auto module, parseModule(*context, group, "<group>"));
  StringRef name;
  module->walk([&](uop::AluOp op) {
    using enum uop::AluKind;
    if (llvm::is_contained({Exp, Log, Erf, Tanh, Sin, Cos, Pow, Rem},
                           op.getAluKind()))
      name = op->getName().stripDialect();
  });
  return name.empty()
             ? Error::success()
             : withContext(name, findLibdevice(options.cudaRoot).takeError());
}

Actions CudaBackend::otherTiles(const Action &tiles) const {
  ArrayRef<int64_t> n = tiles.numbers;
  Actions others;
  size_t sizes = tiles.kind == Kind::Wgmma ? 2 : 5;
  for (size_t at = 0; at < sizes; ++at) {
    others.push_back(withNumbers(tiles, {{at, n[at] * 2}}));
    others.push_back(withNumbers(tiles, {{at, n[at] / 2}}));
    // A tile and its register tile together keep the number of threads.
    if (at >= 3) {
      others.push_back(
          withNumbers(tiles, {{at, n[at] * 2}, {at - 3, n[at - 3] * 2}}));
      others.push_back(
          withNumbers(tiles, {{at, n[at] / 2}, {at - 3, n[at - 3] / 2}}));
    }
  }
  if (tiles.kind == Kind::Stage)
    return others;
  for (int64_t stages : {n[sizes] + 1, n[sizes] - 1})
    others.push_back(withNumbers(tiles, {{sizes, stages}}));
  others.push_back(
      tiles.kind == Kind::Wgmma
          ? Action{Kind::TensorCore, {n[0], n[1], 64, 32, 32, n[2]}}
          : Action{Kind::Wgmma, {n[0], n[1], n[5]}});
  return others;
}

std::unique_ptr<Backend> bench::createCudaBackend(const Target &target) {
  return std::make_unique<CudaBackend>(target);
}
