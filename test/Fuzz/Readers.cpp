//===- Readers.cpp --------------------------------------------------------===//
//
// A libFuzzer target for each reader. `--reader=NAME` picks one; run.py has
// seeds.
//
//===----------------------------------------------------------------------===//

#include "Mutators.h"
#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Frontend/Npy.h"
#include "RewriteBench/Frontend/Safetensors.h"
#include "RewriteBench/Gemm/Rows.h"
#include "RewriteBench/Onnx/Import.h"
#include "RewriteBench/Report/Renderers.h"
#include "RewriteBench/Report/Stored.h"
#include "RewriteBench/Schedule/Functions.h"
#include "mlir/IR/Verifier.h"
#include <sys/mman.h>

using namespace mlir;
using namespace mlir::bench;

static void require(bool holds, const char *claim) {
  if (!holds)
    llvm::report_fatal_error(Twine("it is not true that ") + claim);
}

static Error readNpyBytes(StringRef bytes) {
  RB_TRY_ASSIGN(HostTensor tensor, decodeNpy(bytes));
  std::optional<HostTensor> again =
      expectedToOptional(decodeNpy(encodeNpy(tensor.ref())));
  require(again && again->spec == tensor.spec && again->data == tensor.data,
          "a tensor survives being written");
  return Error::success();
}

static Error readWeights(StringRef bytes) {
  RB_TRY_ASSIGN(
      Safetensors weights,
      Safetensors::parse(llvm::MemoryBuffer::getMemBufferCopy(bytes)));
  return joinErrors(weights.read("w", {DType::F32, {2, 2}}).takeError(),
                    weights.read("i", {DType::I1, {3}}).takeError());
}

static Error readCsv(StringRef bytes) {
  RB_TRY_ASSIGN(std::vector<GemmRow> rows, parseGemmRows(bytes));
  for (const GemmRow &row : rows)
    require(row.perBatch.flops() > 0 && row.perSample.flops() > 0,
            "every size is positive");
  return Error::success();
}

static Error readSavedReport(StringRef bytes) {
  RB_TRY_ASSIGN(Report report, parseReport(bytes));
  for (auto render : {renderCsv, renderLnt, renderTrace, renderBencher,
                      renderGithubActionBenchmark, renderCounts, renderJson})
    render(report);
  renderTerminal(report, /*top=*/10, TextStyle(/*color=*/true));
  renderLedger(report, /*top=*/10, TextStyle(/*color=*/false));
  renderMarkdown(report, /*top=*/10);
  return Error::success();
}

static Error schedule(ModuleOp model) {
  RB_TRY_ASSIGN(Schedule schedule, isForeign(model) ? scheduleFunctions(model)
                                                    : scheduleModel(model));
  for (const Group &group : schedule.groups)
    require(
        !errorToBool(
            parseModule(*model.getContext(), group.ir, "<group>").takeError()),
        "each group parses");
  return Error::success();
}

static Error readOnnx(StringRef bytes) {
  // The importer takes a path, since it looks for data beside the model.
  static const int file = memfd_create("model", 0);
  require(ftruncate(file, 0) == 0 && pwrite(file, bytes.data(), bytes.size(),
                                            0) == ssize_t(bytes.size()),
          "the input is written");
  std::string path = formatStr("/proc/self/fd/{0}", file);
  std::unique_ptr<MLIRContext> context = createContext();
  RB_TRY_ASSIGN(ImportedModel model, importOnnx(*context, path, {}));
  require(succeeded(verify(*model.module)), "an imported model is valid");
  return schedule(*model.module);
}

static Error readDialect(StringRef bytes) {
  std::unique_ptr<MLIRContext> context = createContext();
  RB_TRY_ASSIGN(OwningOpRef<ModuleOp> module,
                parseModule(*context, bytes, "<input>"));
  printIR(*module);
  return schedule(*module);
}

using Reader = Error (*)(StringRef);
static Reader chosen = nullptr;

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int *argc, char ***argv) {
  constexpr std::array<std::pair<StringLiteral, Reader>, 6> readers{
      {{"npy", readNpyBytes},
       {"safetensors", readWeights},
       {"csv", readCsv},
       {"report", readSavedReport},
       {"onnx", readOnnx},
       {"dialect", readDialect}}};
  for (StringRef argument : ArrayRef(*argv, *argc))
    for (auto [name, reader] : readers)
      if (argument == ("--reader=" + name).str())
        chosen = reader;
  if (!chosen)
    llvm::reportFatalUsageError(
        "give --reader=" +
        Twine(llvm::join(llvm::make_first_range(readers), "|")));
  return 0;
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (Error error =
          chosen(StringRef(reinterpret_cast<const char *>(data), size)))
    require(!toString(std::move(error)).empty(), "a refusal says why");
  return 0;
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t maxSize);

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size,
                                          size_t maxSize, unsigned seed) {
  std::mt19937 random(seed);
  StringRef input(reinterpret_cast<const char *>(data), size);
  std::string changed =
      random() % 3 == 0 ? ""
                        : (chosen == readOnnx ? mutateOnnxField
                                              : mutateNumber)(input, random);
  if (changed.empty() || changed.size() > maxSize)
    return LLVMFuzzerMutate(data, size, maxSize);
  llvm::copy(changed, data);
  return changed.size();
}
