#include "Compilers.h"

#include "RewriteBench/Trace/OptCompiler.h"
#include "Shell.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/FileSystem.h"

using namespace mlir;
using namespace mlir::bench;

Error bench::checkCompilers(const Setup &setup) {
  if (setup.optOf(Arm::Baseline).has_value() !=
      setup.optOf(Arm::Candidate).has_value())
    return makeError("only one arm has an *-opt program, and its times cannot "
                     "be compared with a worker's; give --baseline-opt and "
                     "--candidate-opt, or --opt");
  if (!setup.optArguments.empty() && !usesOpt(setup))
    return makeError("--opt-arg needs --opt");
  for (Arm arm : bothArms)
    for (const std::string &path : setup.armPlugins[arm])
      if (!llvm::sys::fs::exists(path))
        return makeError("--{0}-plugin: there is no file '{1}'", nameOf(arm),
                         path);
  return Error::success();
}

bool bench::usesOpt(const Setup &setup) {
  return setup.optOf(Arm::Baseline) && setup.optOf(Arm::Candidate);
}

bool bench::comparesCompilers(const Setup &setup) {
  return llvm::any_of(bothArms, [&](Arm arm) {
    return setup.armOpts[arm] || !setup.armPlugins[arm].empty();
  });
}

bool bench::sharesPipeline(const Setup &setup, const ArmOptions &arms) {
  return arms.against ||
         (comparesCompilers(setup) && !arms.baseline && !arms.triedRule);
}

/// Looks without loading the library, which may be for another MLIR.
static bool exportsSymbol(StringRef path, StringRef name) {
  auto file =
      expectedToOptional(llvm::object::ObjectFile::createObjectFile(path));
  auto *library =
      file ? dyn_cast<llvm::object::ELFObjectFileBase>(file->getBinary())
           : nullptr;
  return library &&
         llvm::any_of(library->getDynamicSymbolIterators(),
                      [&](const llvm::object::SymbolRef &symbol) {
                        return expectedToOptional(symbol.getName()) == name;
                      });
}

/// `setup` with the plugins of `arm` added to those that both arms load.
static Setup withPluginsOf(Setup setup, Arm arm) {
  for (const std::string &given : setup.armPlugins[arm]) {
    std::string path = anchorPath(given);
    bool hasDialects = exportsSymbol(path, "mlirGetDialectPluginInfo");
    if (hasDialects)
      setup.dialectPlugins.push_back(path);
    // The loader says what is wrong with a file that is neither.
    if (!hasDialects || exportsSymbol(path, "mlirGetPassPluginInfo"))
      setup.passPlugins.push_back(path);
  }
  return setup;
}

LoweringSetup bench::loweringSetupOf(const Setup &setup, StringRef program,
                                     bool cold,
                                     const SharedConstants &constants,
                                     Arm arm) {
  Setup plugins = usesOpt(setup) ? Setup() : withPluginsOf(setup, arm);
  return {plugins.passPlugins,
          plugins.dialectPlugins,
          cold,
          setup.memoryLimitMiB << 20,
          setup.allowsUnregisteredDialects || usesOpt(setup),
          setup.includeDirs,
          constants,
          /*expandsConstants=*/program != setup.program};
}

LoweringWorker bench::createWorker(const Setup &setup, StringRef program,
                                   bool cold, const SharedConstants &constants,
                                   Arm arm) {
  return {program.str(), loweringSetupOf(setup, program, cold, constants, arm),
          Seconds(setup.timeoutSeconds)};
}

Words bench::optCommandOf(const Setup &setup, Arm arm) {
  Words command{*setup.optOf(arm)};
  llvm::append_range(command, setup.optArguments);
  Setup plugins = withPluginsOf(setup, arm);
  for (const std::string &path : plugins.dialectPlugins)
    command.push_back("--load-dialect-plugin=" + path);
  for (const std::string &path : plugins.passPlugins)
    command.push_back("--load-pass-plugin=" + path);
  if (setup.allowsUnregisteredDialects)
    command.emplace_back("--allow-unregistered-dialect");
  return command;
}

OptProgram bench::createOptProgram(const Setup &setup, Arm arm) {
  return {optCommandOf(setup, arm),
          {Seconds(setup.timeoutSeconds), setup.memoryLimitMiB << 20}};
}

Expected<PerArm<std::shared_ptr<Compiler>>>
bench::createOptCompilers(const Setup &setup,
                          const SharedConstants &constants) {
  auto counts = std::make_shared<CopyCounts>();
  PerArm<std::shared_ptr<Compiler>> compilers;
  bool areAlike = setup.optOf(Arm::Baseline) == setup.optOf(Arm::Candidate) &&
                  setup.armPlugins.baseline == setup.armPlugins.candidate;
  for (Arm arm : bothArms) {
    OptProgram program = createOptProgram(setup, arm);
    if (arm == Arm::Baseline || !areAlike)
      RB_TRY(program.check());
    compilers[arm] =
        std::make_shared<OptCompiler>(std::move(program), constants, counts);
  }
  return compilers;
}
