#include "RewriteBench/Dialect/ModuleFile.h"

#include "RewriteBench/Dialect/SharedConstants.h"
#include "TextLimits.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/AsmState.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace mlir::bench;

bool bench::isBytecode(StringRef contents) {
  return mlir::isBytecode(llvm::MemoryBufferRef(contents, ""));
}

Expected<ModuleFile> bench::parseModuleFile(MLIRContext &context,
                                            StringRef contents,
                                            StringRef name) {
  std::string expanded;
  if (!isBytecode(contents)) {
    // Shared strings are long, and have nothing that the limits are about.
    const SharedConstants &shared = getConstants(context);
    if (!shared.empty())
      contents = expanded = expandSharedOps(contents, shared);
    RB_TRY(checkTextLimits(contents, name));
    if (!shared.empty())
      contents = expanded = expandConstants(contents, shared);
  }
  ModuleFile file;
  ParserConfig config(&context);
  config.attachResourceParser(
      "mlir_reproducer", [&](AsmParsedResourceEntry &entry) -> LogicalResult {
        // The reader of bytecode insists that each entry is parsed.
        if (entry.getKind() == AsmResourceEntryKind::Bool)
          return entry.parseAsBool();
        FailureOr<std::string> text = entry.parseAsString();
        if (entry.getKey() == "pipeline")
          file.pipeline = text;
        return text;
      });
  // The lexer needs a terminating null, and blobs in bytecode their alignment.
  constexpr llvm::Align pageSize = llvm::Align::Constant<4096>();
  auto copy = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(contents.size(),
                                                                name, pageSize);
  if (!copy)
    llvm::report_bad_alloc_error("cannot copy the IR");
  llvm::copy(contents, copy->getBufferStart());
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(copy), llvm::SMLoc());
  DiagnosticCollector diagnostics(&context);
  file.module = parseSourceFile<ModuleOp>(sources, config);
  if (!file.module)
    return diagnostics.takeError();
  return file;
}

static std::string printWithState(Operation *op, AsmState &state) {
  std::string text;
  llvm::raw_string_ostream os(text);
  os.SetBuffered();
  op->print(os, state);
  os.flush();
  if (const SharedConstants &shared = getConstants(*op->getContext());
      !shared.empty())
    return abbreviateConstants(text, shared);
  return text;
}

std::string bench::printWithResources(Operation *op, OpPrintingFlags flags) {
  AsmState local(op, flags.useLocalScope());
  std::string text = printWithState(op, local);
  if (local.getDialectResources().empty())
    return text;
  AsmState whole(op, flags.useLocalScope(false));
  return printWithState(op, whole);
}

/// Whether `loc` is about as short as an alias for it and its definition.
static bool isShortLocation(Location loc) {
  int parts = 0;
  auto count = [&](Location part) {
    constexpr int mostParts = 8;
    auto fused = dyn_cast<FusedLoc>(part);
    return ++parts > mostParts || (fused && fused.getMetadata())
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  return isa<FileLineColLoc, UnknownLoc>(loc) ||
         !loc->walk(count).wasInterrupted();
}

/// Aliases double the time to print and parse a large module. And as they are
/// numbered anew in each kernel, they keep its helpers from being shared.
static bool isBetterWithoutAliases(ModuleOp module) {
  constexpr int64_t manyOps = 10'000, manyHelperOps = 16;
  int64_t ops = 0, kernelOps = 0;
  WalkResult search = module.walk([&](Operation *op) {
    ++ops;
    if (kernelOps == 0 && isa<FunctionOpInterface>(op))
      kernelOps = ops;
    return isShortLocation(op->getLoc()) ? WalkResult::advance()
                                         : WalkResult::interrupt();
  });
  return !search.wasInterrupted() &&
         (ops >= manyOps || ops - kernelOps >= manyHelperOps);
}

std::string bench::printWithLocations(ModuleOp module) {
  auto flags = OpPrintingFlags().assumeVerified().enableDebugInfo();
  if (isBetterWithoutAliases(module)) {
    AsmState local(module, OpPrintingFlags(flags).useLocalScope());
    std::string text = printWithState(module, local);
    if (local.getDialectResources().empty())
      return text;
    // Only a whole file has resources, and they come last.
    AsmState whole(module, flags);
    std::string file = printWithState(module, whole);
    return text + StringRef(file).substr(file.rfind("\n{-#")).str();
  }
  AsmState state(module, flags);
  return printWithState(module, state);
}
