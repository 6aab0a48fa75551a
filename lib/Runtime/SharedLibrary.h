//===- SharedLibrary.h ------------------------------------------*- C++ -*-===//
//
// Libraries that are opened at run time, so that one build works without them.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_RUNTIME_SHAREDLIBRARY_H
#define REWRITEBENCH_LIB_RUNTIME_SHAREDLIBRARY_H

#include "RewriteBench/Support/Failure.h"

#include <dlfcn.h>

namespace mlir::bench {

/// A base for a table of entry points. The library stays open for the process's
/// life.
class SharedLibrary {
public:
  /// Opens the first of `names` that can be.
  explicit SharedLibrary(ArrayRef<std::string> names) {
    for (const std::string &name : names) {
      library = dlopen(name.c_str(), RTLD_NOW);
      if (library)
        return;
    }
    problem = dlerror();
  }

  /// Why the library cannot be used, if it cannot.
  std::string problem;

protected:
  bool has(const char *name) const { return library && dlsym(library, name); }

  template <typename Function>
  Function *find(const char *name) {
    void *address = library ? dlsym(library, name) : nullptr;
    if (!address && problem.empty())
      problem = formatStr("it has no {0}", name);
    return reinterpret_cast<Function *>(address);
  }

private:
  void *library = nullptr;
};

} // namespace mlir::bench

// Headers rename some functions to their current versions, as in cuMemAlloc_v2.
// Passing a name through a second macro picks that up.
#define RB_QUOTE(name) #name
#define RB_ENTRY_POINT(name)                                                   \
  decltype(&::name) name = find<decltype(::name)>(RB_QUOTE(name))

#endif // REWRITEBENCH_LIB_RUNTIME_SHAREDLIBRARY_H
