#include "Launcher.h"

#include "HardwareCounter.h"
#include "PreloadPath.inc"
#include "RewriteBench/Support/Files.h"
#include "llvm/Support/Program.h"

#include <sys/personality.h>

using namespace mlir;
using namespace mlir::bench;

// The program carries the library, and so needs no file beside it.
asm(".pushsection .rodata\n"
    "rewriteBenchPreloadStart: .incbin \"" REWRITE_BENCH_PRELOAD_PATH "\"\n"
    "rewriteBenchPreloadEnd:\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char rewriteBenchPreloadStart,
    rewriteBenchPreloadEnd;

Expected<std::unique_ptr<Launcher>> Launcher::create() {
  RB_TRY_ASSIGN(TemporaryFolder folder, TemporaryFolder::create());
  std::string path = folder.path();
  std::unique_ptr<Launcher> launcher(new Launcher(std::move(folder)));
  // LD_PRELOAD is split at spaces and colons, and Valgrind expands '%'.
  if (path.find_first_of(" :%") != StringRef::npos)
    return makeError("the temporary folder '{0}' has a space, a colon or a "
                     "percent sign; set TMPDIR to another",
                     path);
  RB_TRY(createFolder(launcher->dumpFolder()));
  RB_TRY(writeFile(
      path + "/preload.so",
      StringRef(&rewriteBenchPreloadStart,
                llvm::bit_cast<uintptr_t>(&rewriteBenchPreloadEnd) -
                    llvm::bit_cast<uintptr_t>(&rewriteBenchPreloadStart))));
  return launcher;
}

Words Launcher::preload() const {
  std::string libraries = folder.path() + "/preload.so";
  // The shell keeps any libraries that the user preloads. A program from PyPI
  // starts as a Python script, so fix the seed of Python's hashes.
  return {"/bin/sh", "-c",
          R"(export LD_PRELOAD="$0 $LD_PRELOAD" PYTHONHASHSEED=0; exec "$@")",
          libraries};
}

Words Launcher::callgrind(const Words &flags) const {
  Words words = preload();
  words.insert(words.end(), {"valgrind", "--tool=callgrind",
                             "--command-line-only=yes", "--quiet", "--vgdb=no",
                             "--compress-strings=no", "--compress-pos=no",
                             "--callgrind-out-file=" + dumpFolder() + "/%p"});
  llvm::append_range(words, flags);
  return words;
}

FixedAddresses::FixedAddresses() : before(personality(0xffffffff)) {
  isGranted = before != -1 && personality(before | ADDR_NO_RANDOMIZE) != -1;
}

FixedAddresses::~FixedAddresses() {
  if (isGranted)
    personality(before);
}

static Error checkHardwareCounter() {
  RB_TRY(HardwareCounter::check());
  if (!FixedAddresses().isGranted)
    return makeError("the system does not let addresses be fixed");
  return Error::success();
}

Expected<InstructionCounter>
bench::chooseInstructionCounter(std::optional<InstructionCounter> wanted) {
  std::string lack;
  if (wanted != InstructionCounter::Callgrind) {
    Error error = checkHardwareCounter();
    if (!error)
      return InstructionCounter::Hardware;
    lack = formatStr("this machine has no usable hardware counter ({0})",
                     toString(std::move(error)));
    if (wanted)
      return makeError("{0}", lack);
    lack += ", and ";
  }
  if (!llvm::sys::findProgramByName("valgrind"))
    return makeError(FailureKind::MissingLibrary,
                     "cannot count instructions: {0}there is no 'valgrind' on "
                     "the PATH; install Valgrind",
                     lack);
  return InstructionCounter::Callgrind;
}
