#include "RewriteBench/Dialect/Text.h"

#include "RewriteBench/Dialect/ModuleFile.h"
#include "RewriteBench/Dialect/UOps.h"
#include "RewriteBench/Support/Printable.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace mlir::bench;

std::unique_ptr<MLIRContext>
bench::createContext(const DialectRegistry &extra) {
  auto context =
      std::make_unique<MLIRContext>(extra, MLIRContext::Threading::DISABLED);
  context->loadDialect<uop::UOpDialect, func::FuncDialect>();
  context->printOpOnDiagnostic(false);
  return context;
}

DiagnosticCollector::DiagnosticCollector(MLIRContext *context)
    : handler(context, [this](Diagnostic &diagnostic) {
        if (diagnostic.getSeverity() != DiagnosticSeverity::Error)
          return;
        if (!messages.empty())
          messages += '\n';
        if (auto at =
                diagnostic.getLocation()->findInstanceOf<FileLineColLoc>())
          messages += formatStr("{0}:{1}:{2}: ", printable(at.getFilename()),
                                at.getLine(), at.getColumn());
        messages += printableLines(diagnostic.str());
      }) {}

Error DiagnosticCollector::takeError() {
  if (empty())
    return makeError("no diagnostic says why");
  return makeError("{0}", std::exchange(messages, ""));
}

Expected<OwningOpRef<ModuleOp>>
bench::parseModule(MLIRContext &context, StringRef text, StringRef name) {
  RB_TRY_ASSIGN(ModuleFile file, parseModuleFile(context, text, name));
  return std::move(file.module);
}

std::string bench::printIR(Operation *op) {
  return printWithResources(op, OpPrintingFlags().assumeVerified());
}
