#include "RewriteBench/Dialect/Text.h"

#include "RewriteBench/Dialect/UOps.h"
#include "TextLimits.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Parser/Parser.h"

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
          messages += formatStr("{0}:{1}:{2}: ", at.getFilename().getValue(),
                                at.getLine(), at.getColumn());
        messages += diagnostic.str();
      }) {}

Error DiagnosticCollector::takeError() {
  if (empty())
    return makeError("no diagnostic says why");
  return makeError("{0}", std::exchange(messages, ""));
}

Expected<OwningOpRef<ModuleOp>>
bench::parseModule(MLIRContext &context, StringRef text, StringRef name) {
  RB_TRY(checkTextLimits(text, name));
  DiagnosticCollector diagnostics(&context);
  // The lexer needs a terminating null, which `text` may lack.
  OwningOpRef<ModuleOp> module =
      parseSourceString<ModuleOp>(text.str(), ParserConfig(&context), name);
  if (!module)
    return diagnostics.takeError();
  return module;
}

std::string bench::printIR(Operation *op) {
  std::string text;
  llvm::raw_string_ostream os(text);
  op->print(os, OpPrintingFlags().assumeVerified().useLocalScope());
  return text;
}
