#include "RewriteBench/Runtime/Binary.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

using namespace mlir;
using namespace mlir::bench;

Target Target::host(DeviceKind kind) {
  if (kind == DeviceKind::Sim) {
    Target hopper = cuda(9, 0);
    hopper.kind = kind;
    return hopper;
  }
  llvm::StringMap<bool> has = llvm::sys::getHostCPUFeatures();
  std::vector<std::string> features;
  for (const auto &[name, enabled] : has)
    features.push_back(((enabled ? "+" : "-") + name).str());
  llvm::sort(features);

  Target target{kind, llvm::sys::getHostCPUName().str(),
                llvm::join(features, ",")};
  if (has.lookup("avx512f"))
    target.lanes = 16;
  else
    target.lanes = has.lookup("avx") ? 8 : 4;
  if (has.lookup("avx512f") ||
      llvm::Triple(llvm::sys::getProcessTriple()).isAArch64())
    target.vectorRegisters = 32;
  return target;
}

Target Target::cuda(int major, int minor) {
  // A driver can compile PTX for any later card, so a few targets cover them
  // all.
  int capability = major * 10 + minor;
  return {.kind = DeviceKind::Cuda,
          .processor = formatStr(
              "sm_{0}", capability >= 90 ? 90 : std::min(capability, 80)),
          .isHopper = capability == 90};
}
