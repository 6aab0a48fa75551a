//===- HostCode.cpp -------------------------------------------------------===//
//
// Linking a binary into this process.
//
//===----------------------------------------------------------------------===//

#include "Devices.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/Support/TargetSelect.h"

using namespace mlir;
using namespace mlir::bench;

namespace orc = llvm::orc;

Expected<HostCode> HostCode::link(const Binary &binary) {
  llvm::InitializeNativeTarget();
  RB_TRY_ASSIGN(std::shared_ptr<orc::LLJIT> jit,
                orc::LLJITBuilder()
                    .setPlatformSetUp(orc::setUpInactivePlatform)
                    .create());
  RB_TRY(
      jit->addObjectFile(llvm::MemoryBuffer::getMemBufferCopy(binary.image)));

  HostCode code;
  for (const Launch &launch : binary.launches) {
    RB_TRY_ASSIGN(orc::ExecutorAddr entry, jit->lookup(launch.entry));
    code.entries.push_back(entry.toPtr<HostEntry>());
  }
  code.jit = std::move(jit);
  return code;
}
