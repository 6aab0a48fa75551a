// A plugin that knows nothing of uop. Each pass breaks only the function
// @square.
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

#include <chrono>
#include <csignal>
#include <thread>

using namespace mlir;
using namespace std::chrono_literals;

namespace {
template <typename Self>
struct Broken : PassWrapper<Self, OperationPass<ModuleOp>> {
  void runOnOperation() override {
    if (this->getOperation().lookupSymbol("square"))
      Self::misbehave();
  }

private:
  friend Self;
  Broken() = default;
};

struct Slow : Broken<Slow> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Slow)
  StringRef getArgument() const override { return "their-slow"; }
  static void misbehave() { std::this_thread::sleep_for(20ms); }
};

struct Crash : Broken<Crash> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Crash)
  StringRef getArgument() const override { return "their-crash"; }
  static void misbehave() { std::raise(SIGSEGV); }
};

struct Hang : Broken<Hang> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Hang)
  StringRef getArgument() const override { return "their-hang"; }
  static void misbehave() { std::this_thread::sleep_for(1h); }
};
} // namespace

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "BrokenPasses", "1", [] {
            PassRegistration<Slow>();
            PassRegistration<Crash>();
            PassRegistration<Hang>();
          }};
}
