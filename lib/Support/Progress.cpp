#include "RewriteBench/Support/Progress.h"

#include "RewriteBench/Support/Error.h"

using namespace mlir;
using namespace mlir::bench;

static constexpr StringLiteral eraseLine = "\r\x1b[K";

void Progress::show(StringRef phase, double fraction) {
  if (!terminal)
    return;
  constexpr size_t width = 30;
  fraction = std::clamp(fraction, 0.0, 1.0);
  auto filled = size_t(fraction * width);
  std::string line =
      formatStr("{0,-10} [{1}{2}] {3,3}%", phase, std::string(filled, '#'),
                std::string(width - filled, '.'), int(fraction * 100));
  if (line == shown)
    return;
  shown = line;
  *terminal << eraseLine << line;
  terminal->flush();
}

void Progress::clear() {
  if (shown.empty())
    return;
  shown.clear();
  *terminal << eraseLine;
  terminal->flush();
}
