//===- OptMeter.cpp -------------------------------------------------------===//
//
// Counting the instructions of an `*-opt` program, from outside.
//
// A kernel becomes three parts of the input. The first only warms up the
// process. The second has one copy of the kernel, and the third has several
// more. The difference between those two is the cost of the further copies.
// That excludes setting up the passes, and averages out the effect of
// addresses.
//
// Where `PassManager::run` has a symbol, Callgrind counts within that. Anywhere
// else the count includes parsing, so that of an empty pipeline is taken off.
//
//===----------------------------------------------------------------------===//

#include "../NestedCopies.h"
#include "../Tracer.h"
#include "CallgrindDump.h"
#include "HardwareCounter.h"
#include "Launcher.h"
#include "RewriteBench/Dialect/OpaqueModule.h"
#include "RewriteBench/Results/RuleNames.h"
#include "RewriteBench/Support/Files.h"
#include "RewriteBench/Support/Interruption.h"
#include "RewriteBench/Support/Printable.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::bench;

//===----------------------------------------------------------------------===//
// From functions to rows
//===----------------------------------------------------------------------===//

/// The class and the method that `function` is, if it is a method.
static std::pair<StringRef, StringRef> splitMethodName(StringRef function) {
  function.consume_back(" const");
  if (!function.ends_with(")"))
    return {};
  int depth = 0;
  do {
    depth += int(function.back() == ')') - int(function.back() == '(');
    function = function.drop_back();
  } while (depth > 0 && !function.empty());
  return function.rsplit("::");
}

/// The row of a pass, a pattern or a fold.
static std::optional<LedgerRow> rowOfFunction(StringRef function) {
  // These only pass the call on.
  constexpr std::array<StringLiteral, 7> forwarders{
      "mlir::detail::",
      "mlir::PatternApplicator",
      "mlir::ConversionPattern",
      "mlir::OpConversionPattern<",
      "mlir::OpInterfaceConversionPattern<",
      "mlir::OpTraitConversionPattern<",
      "mlir::ConvertOpToLLVMPattern<"};
  auto [owner, method] = splitMethodName(function);
  bool isFold = method == "fold" && owner.ends_with("Op");
  if ((!isFold && method != "matchAndRewrite" && method != "runOnOperation") ||
      llvm::any_of(forwarders,
                   std::bind_front(&StringRef::starts_with_insensitive, owner)))
    return std::nullopt;
  std::string name = printable(shortenPatternName(owner));
  if (method == "runOnOperation")
    return LedgerRow{name};
  return LedgerRow{anyPassRow.str(),
                   isFold ? foldRulePrefix.str() + name : name};
}

/// `more` less `fewer`, for each of `copies`.
static Reading readDifference(const CallgrindDump &more,
                              const CallgrindDump &fewer, int64_t copies) {
  auto each = [&](int64_t difference) {
    return std::max<int64_t>(std::llround(double(difference) / double(copies)),
                             0);
  };
  Reading reading{.instructions = each(more.instructions - fewer.instructions)};
  std::map<LedgerKey, LedgerRow> rows;
  for (const auto &[function, calls] : more.functions) {
    auto found = fewer.functions.find(function);
    CallgrindDump::Calls before =
        found == fewer.functions.end() ? CallgrindDump::Calls() : found->second;
    LedgerRow row = *rowOfFunction(function);
    row.attempts = each(calls.count - before.count);
    row.instructions = each(calls.instructions - before.instructions);
    // Of a class's overloads, one calls the others.
    LedgerRow &kept = rows[{row.pass, row.rule}];
    if (kept.instructions < row.instructions)
      kept = std::move(row);
  }
  if (!rows.empty())
    llvm::append_range(reading.ledger.emplace().rows,
                       llvm::make_second_range(rows));
  return reading;
}

//===----------------------------------------------------------------------===//
// OptMeter
//===----------------------------------------------------------------------===//

namespace {
/// The parts of the input that stand for one kernel.
struct KernelParts {
  std::string key;
  /// 0 if the pipeline does not work on copies. The parts are then the kernel
  /// itself, and the count includes setting up the passes.
  int64_t furtherCopies = 0;
  std::vector<std::string> parts;
};

class OptMeter : public Meter {
public:
  OptMeter(std::unique_ptr<Launcher> launcher, Words command,
           SharedConstants constants, Seconds timeout,
           InstructionCounter counter)
      : launcher(std::move(launcher)), command(command),
        program(std::move(command), {Launcher::patience(timeout)}),
        constants(std::move(constants)), counter(counter) {}

  void expect(StringRef pipeline, ArrayRef<const Group *> groups) override;
  Expected<Reading> read(StringRef pipeline, const Group &group) override;

private:
  using Dumps = std::vector<CallgrindDump>;

  Expected<KernelParts> cut(StringRef pipeline, const Group &group);
  Error readTogether(StringRef pipeline, ArrayRef<KernelParts> kernels);
  Expected<Dumps> countParts(const std::string &pipelineFlag,
                             ArrayRef<std::string> parts);
  Expected<Dumps> countWholeParts(const std::string &pipelineFlag,
                                  ArrayRef<std::string> parts);
  Expected<Dumps> runCallgrind(Words options, const Words &flags,
                               ArrayRef<std::string> parts);
  Error run(Words words, Words flags, ArrayRef<std::string> parts) const;

  std::unique_ptr<Launcher> launcher;
  Words command;
  OptProgram program;
  SharedConstants constants;
  InstructionCounter counter;
  bool isStripped = false;
  /// Those that were taken ahead, by the pipeline and the group's key.
  std::map<std::pair<std::string, std::string>, Reading> readings;
};
} // namespace

/// `words` go before the program.
Error OptMeter::run(Words words, Words flags,
                    ArrayRef<std::string> parts) const {
  llvm::append_range(words, command);
  // Skipping the regions saves printing the copies.
  flags.insert(flags.end(),
               {splitFlag(), "--verify-each=false", "--mlir-print-op-generic",
                "--mlir-print-skip-regions"});
  // What a killed run has counted must not be added to, so `readTogether`
  // starts over.
  ProcessLimits limits = program.limits;
  limits.retries = false;
  return OptProgram(std::move(words), limits)
      .run(flags, llvm::join(parts, ("\n" + partMarker + "\n").str()),
           double(parts.size()))
      .takeError();
}

/// The dumps that `options` ask for, in order. A program may be a script that
/// starts the real one, so they are those of the last process that made any.
Expected<OptMeter::Dumps> OptMeter::runCallgrind(Words options,
                                                 const Words &flags,
                                                 ArrayRef<std::string> parts) {
  std::string folder = launcher->dumpFolder();
  std::ignore = llvm::sys::fs::remove_directories(folder);
  RB_TRY(createFolder(folder));
  options.emplace_back("--trace-children=yes");
  RB_TRY(run(launcher->callgrind(options), flags, parts));

  std::map<int64_t, std::map<int64_t, std::string>> paths;
  std::error_code code;
  for (llvm::sys::fs::directory_iterator file(folder, code), end;
       !code && file != end; file.increment(code)) {
    auto [process, number] = llvm::sys::path::filename(file->path()).split('.');
    if (int64_t pid = 0, place = 0;
        llvm::to_integer(process, pid) && llvm::to_integer(number, place))
      paths[pid][place] = file->path();
  }
  Dumps dumps;
  if (paths.empty())
    return dumps;
  for (const auto &[place, path] : paths.rbegin()->second) {
    RB_TRY_ASSIGN(dumps.emplace_back(),
                  CallgrindDump::read(path, [](StringRef function) {
                    return rowOfFunction(function).has_value();
                  }));
  }
  return dumps;
}

/// The last of these are the counts of the parts, with their parsing.
Expected<OptMeter::Dumps>
OptMeter::countWholeParts(const std::string &pipelineFlag,
                          ArrayRef<std::string> parts) {
  // Dump the counts at each call of `isatty`. With these flags, the program
  // calls it once after each part, before it prints statistics. Even a stripped
  // program shows that symbol, since it is in the C library.
  if (counter == InstructionCounter::Callgrind)
    return runCallgrind({"--dump-before=isatty"},
                        {pipelineFlag, "--mlir-pass-statistics",
                         "--info-output-file=/dev/null", "--color=0"},
                        parts);
  Dumps dumps;
  FixedAddresses addresses;
  for (const std::string &part : parts) {
    RB_TRY_ASSIGN(auto hardware,
                  HardwareCounter::open(HardwareCounter::Scope::Children));
    RB_TRY(run(launcher->preload(), {pipelineFlag}, part));
    dumps.push_back({hardware->read()});
    RB_TRY(hardware->checkReads());
  }
  return dumps;
}

Expected<OptMeter::Dumps> OptMeter::countParts(const std::string &pipelineFlag,
                                               ArrayRef<std::string> parts) {
  auto checkSize = [&](const Dumps &dumps, size_t expected) {
    return dumps.size() == expected && expected >= parts.size()
               ? Error::success()
               : makeError("Callgrind could not tell its runs apart");
  };
  if (counter == InstructionCounter::Callgrind && !isStripped) {
    RB_TRY_ASSIGN(
        Dumps dumps,
        runCallgrind({"--collect-atstart=no",
                      "--toggle-collect=mlir::PassManager::run(*",
                      "--dump-after=mlir::PassManager::run(mlir::Operation*)"},
                     {pipelineFlag}, parts));
    isStripped = dumps.empty();
    if (!isStripped) {
      RB_TRY(checkSize(dumps, parts.size()));
      return dumps;
    }
  }
  RB_TRY_ASSIGN(std::string noPasses, program.pipelineFlag(""));
  RB_TRY_ASSIGN(Dumps full, countWholeParts(pipelineFlag, parts));
  RB_TRY_ASSIGN(Dumps empty, countWholeParts(noPasses, parts));
  RB_TRY(checkSize(full, empty.size()));
  Dumps dumps;
  for (size_t part = full.size() - parts.size(); part < full.size(); ++part)
    dumps.push_back({full[part].instructions - empty[part].instructions});
  return dumps;
}

Expected<KernelParts> OptMeter::cut(StringRef pipeline, const Group &group) {
  constexpr size_t mostBytes = 1 << 15, mostCopies = 16;
  RB_TRY_ASSIGN(std::string flag, program.pipelineFlag(pipeline));
  RB_TRY_ASSIGN(std::string generic,
                program.toGeneric({}, expandConstants(group.ir, constants)));
  RB_TRY_ASSIGN(std::string output, program.toGeneric({flag}, generic));
  RB_TRY_ASSIGN(int64_t ops, countOpaqueOps(output));
  if (!worksNested(program, pipeline, generic, ops))
    return KernelParts{group.key, 0, {generic, generic}};
  auto further =
      int64_t(std::clamp<size_t>(mostBytes / group.ir.size(), 1, mostCopies));
  std::string one = nestCopies(generic, 1);
  return KernelParts{
      group.key, further, {one, one, nestCopies(generic, 1 + further)}};
}

/// Either all of `kernels` have further copies, or none has.
Error OptMeter::readTogether(StringRef pipeline,
                             ArrayRef<KernelParts> kernels) {
  int depth = kernels.front().furtherCopies > 0 ? copyDepth : 0;
  RB_TRY_ASSIGN(std::string flag, program.pipelineFlag(pipeline, depth));
  std::vector<std::string> parts;
  for (const KernelParts &kernel : kernels)
    llvm::append_range(parts, kernel.parts);
  RB_TRY_ASSIGN(Dumps dumps,
                retryIfKilled([&] { return countParts(flag, parts); }));
  ArrayRef<CallgrindDump> rest = dumps;
  for (const KernelParts &kernel : kernels) {
    readings[{pipeline.str(), kernel.key}] =
        kernel.furtherCopies > 0
            ? readDifference(rest[2], rest[1], kernel.furtherCopies)
            : readDifference(rest[1], {}, 1);
    rest = rest.drop_front(kernel.parts.size());
  }
  return Error::success();
}

// Whatever fails here fails again in `read`, for only the kernel at fault.
void OptMeter::expect(StringRef pipeline, ArrayRef<const Group *> groups) {
  // A limit, since Callgrind's dumps for all of them are on the disk at once.
  constexpr size_t mostKernels = 100;
  if (stripAnchor(pipeline).empty())
    return;
  std::array<std::vector<KernelParts>, 2> kinds;
  for (const Group *group : groups)
    if (auto kernel = expectedToOptional(cut(pipeline, *group)))
      kinds[kernel->furtherCopies > 0].push_back(std::move(*kernel));
  for (ArrayRef<KernelParts> kernels : kinds)
    for (size_t start = 0; start < kernels.size(); start += mostKernels)
      consumeError(readTogether(
          pipeline, kernels.drop_front(start).take_front(mostKernels)));
}

Expected<Reading> OptMeter::read(StringRef pipeline, const Group &group) {
  if (stripAnchor(pipeline).empty())
    return Reading{.instructions = 0};
  std::pair name(pipeline.str(), group.key);
  if (!readings.contains(name)) {
    RB_TRY_ASSIGN(KernelParts kernel, cut(pipeline, group));
    RB_TRY(readTogether(pipeline, kernel));
  }
  return std::move(readings.extract(name).mapped());
}

Expected<std::unique_ptr<Meter>>
bench::createOptMeter(Words command, SharedConstants constants, Seconds timeout,
                      InstructionCounter counter) {
  RB_TRY_ASSIGN(std::unique_ptr<Launcher> launcher, Launcher::create());
  return std::make_unique<OptMeter>(std::move(launcher), std::move(command),
                                    std::move(constants), timeout, counter);
}
