//===- FooPlugin.cpp ------------------------------------------------------===//
//
// The same compiler as a plugin, with the fault that it was built with.
//
//===----------------------------------------------------------------------===//

#include "Foo.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"

extern "C" LLVM_ATTRIBUTE_WEAK mlir::DialectPluginLibraryInfo
mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Foo", "1",
          [](mlir::DialectRegistry *registry) {
            static constexpr foo::Fault planted = foo::Fault::FOO_FAULT;
            foo::registerDialect(*registry);
            foo::registerPasses(planted);
          }};
}
