#include "Outputs.h"

#include "RewriteBench/Bench/Commands.h"
#include "RewriteBench/Report/Digest.h"
#include "RewriteBench/Report/Renderers.h"
#include "RewriteBench/Support/Files.h"
#include "RewriteBench/Support/Paths.h"
#include "llvm/ADT/StringExtras.h"

#include <future>

using namespace mlir;
using namespace mlir::bench;

std::string bench::spellOutput(StringRef path) {
  return descriptorOf(path) == descriptorOf("-") ? "-" : path.str();
}

Error OutputFiles::add(StringRef format, StringRef path) {
  if (!files.try_emplace(spellOutput(path), format).second &&
      path != "/dev/null")
    return makeError("another output goes there already");
  return Error::success();
}

void OutputFiles::declare(CommandLine &line,
                          const std::vector<std::string> &formats,
                          Console &console) {
  line.section("Output (a FILE of - is standard output)");
  line.integer("top", "rows to show; JSON always has every kernel (10)", top,
               1);
  line.flag("verbose",
            "show every column, empty counts and this program's own times",
            console.isVerbose);
  for (const char *format : {"json", "html"})
    if (llvm::is_contained(formats, format))
      line.value(
          format, "FILE",
          formatStr("write the results as {0}", StringRef(format).upper()),
          [this, format](StringRef path) { return add(format, path); });
  std::string listed = llvm::join(formats, ", ");
  auto addExport = [this, formats, listed](StringRef given) -> Error {
    auto [format, path] = given.split('=');
    if (!llvm::is_contained(formats, format))
      return makeError("the formats are {0}{1}", listed,
                       suggestNearest(format, formats));
    return path.empty() ? makeError("expected FORMAT=FILE") : add(format, path);
  };
  line.value("export", "FORMAT=FILE", "write them as " + listed, addExport);
}

Error OutputFiles::checkWritable(const InputFiles &inputs,
                                 std::vector<std::string> others) const {
  llvm::append_range(others, llvm::make_first_range(files));
  return inputs.checkOutputs(others);
}

Error OutputFiles::write(function_ref<std::string(StringRef)> render,
                         Console &console) const {
  console.hasResults = true;
  // A file may be the terminal too.
  console.errors().flush();
  // An interrupted run has little time, so the formats are rendered together.
  std::map<std::string, std::future<std::string>> texts;
  for (const auto &[path, format] : files)
    if (path != "-")
      texts[path] = std::async(render, format);
  Error errors = Error::success();
  for (auto &[path, text] : texts)
    errors = joinErrors(std::move(errors), writeFile(path, text.get()));
  // This comes last, so that a pager holds up no file.
  return joinErrors(
      std::move(errors),
      console.print(render(files.contains("-") ? files.at("-") : "terminal")));
}

static const std::map<std::string, std::string (*)(const Report &)> &
wholeReportFormats() {
  static const std::map<std::string, std::string (*)(const Report &)> formats{
      {"json", renderJson},
      {"html", renderHtml},
      {"csv", renderCsv},
      {"lnt", renderLnt},
      {"trace", renderTrace},
      {"bencher", renderBencher},
      {"github-action-benchmark", renderGithubActionBenchmark}};
  return formats;
}

ReportOutputs::ReportOutputs(CommandLine &line, Console &console) {
  std::vector<std::string> formats{"markdown"};
  llvm::append_range(formats, llvm::make_first_range(wholeReportFormats()));
  declare(line, formats, console);
}

void ReportOutputs::promise(ArrayRef<std::string> names,
                            const LoadOptions &loading,
                            const CompareOptions &comparing,
                            Console &console) const {
  if (!empty())
    console.writeUnstarted = [*this, names = names.vec(), loading, comparing,
                              &console] {
      return write(describeUnstarted(names, loading, comparing), console);
    };
}

Error ReportOutputs::write(const Report &report, Console &console) const {
  RB_TRY(write(report, renderTerminal(report, top, console.style()), console));
  // The lines of --counts are fixed, and a script may take standard error too.
  if (report.options.countsOnly && console.isWatched())
    console.errors() << renderConclusion(
        report.summary.conclusion.value_or(""),
        {/*color=*/false, console.style().width});
  return Error::success();
}

Error ReportOutputs::write(const Report &report, const std::string &terminal,
                           Console &console) const {
  return OutputFiles::write(
      [&](StringRef format) {
        if (format == "terminal")
          return terminal;
        return format == "markdown"
                   ? renderMarkdown(report, top)
                   : wholeReportFormats().at(format.str())(report);
      },
      console);
}
