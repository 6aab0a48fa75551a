#include "SimMemory.h"

using namespace mlir;
using namespace mlir::bench;

static const char *checkPlace(int64_t index, int64_t count, int64_t size) {
  if (index < 0 || index > size - count)
    return "out-of-bounds access";
  return index % count != 0 ? "misaligned access" : nullptr;
}

const char *SimShared::touch(Shadow &shadow, bool isWrite,
                             const SimMoment &now) {
  if (shadow.isInFlight)
    return "race with an asynchronous copy";
  if (shadow.writePhase == now.phase && shadow.writer != now.thread)
    return isWrite ? "race between two writes"
                   : "race between a write and a read";
  bool othersRead =
      shadow.readPhase == now.phase && shadow.reader != now.thread;
  if (isWrite) {
    shadow.writePhase = now.phase;
    shadow.writer = now.thread;
    return othersRead ? "race between a read and a write" : nullptr;
  }
  shadow.readPhase = now.phase;
  shadow.reader = othersRead ? SimMoment::several : now.thread;
  return shadow.writePhase < now.firstPhaseOfBlock ? "uninitialised read"
                                                   : nullptr;
}

const char *SimShared::check(int64_t index, int64_t count, bool isWrite,
                             const SimMoment &now) {
  const char *problem = checkPlace(index, count, int64_t(shadows.size()));
  for (int64_t at = index; !problem && at < index + count; ++at)
    problem = touch(shadows[at], isWrite, now);
  return problem;
}

void SimShared::setInFlight(int64_t index, int64_t count, bool isInFlight) {
  for (Shadow &shadow : MutableArrayRef(shadows).slice(index, count))
    shadow.isInFlight = isInFlight;
}

const char *SimGlobal::check(int64_t index, int64_t count, bool isWrite,
                             uint8_t launch) {
  if (const char *problem = checkPlace(index, count, tensor.spec.elements()))
    return problem;
  if (role == Role::Input)
    return isWrite ? "write to an input" : nullptr;
  for (uint8_t &written : MutableArrayRef(writtenIn).slice(index, count)) {
    if (!isWrite && (role == Role::Output || written == 0 || written == launch))
      return "uninitialised read";
    if (isWrite && std::exchange(written, launch) != 0)
      return "race between two writes";
  }
  return nullptr;
}
