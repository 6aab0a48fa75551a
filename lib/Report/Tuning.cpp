//===- Tuning.cpp ---------------------------------------------------------===//
//
// What searches found, for a reader.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Report/Digest.h"
#include "RewriteBench/Report/Format.h"

using namespace mlir;
using namespace mlir::bench;

Table::Cell bench::describeGain(double defaultNs, double bestNs) {
  return {formatChange(defaultNs > 0 ? bestNs / defaultNs : 1),
          bestNs < defaultNs ? Tone::Good : Tone::Plain};
}

Table bench::tabulateTuning(ArrayRef<KernelResult> kernels) {
  Table table{{{"kernel"},
               {"count", true, Need::Extra},
               {"default", true, Need::High},
               {"tuned", true, Need::Paired},
               {"change", true, Need::Vital},
               {"candidates", true, Need::Extra},
               {"check", false, Need::Vital},
               {"actions", false, Need::Usual, /*wraps=*/true}}};
  for (const KernelResult &kernel : kernels)
    if (const std::optional<Tuning> &found = kernel.tuning)
      table.rows.push_back(
          {{kernel.name},
           {formatCount(kernel.count)},
           {formatDuration(found->defaultNs)},
           {formatDuration(found->bestNs)},
           describeGain(found->defaultNs, found->bestNs),
           {found->wasCached ? "cached" : formatCount(found->candidates)},
           describeCheck(kernel.check.status),
           {kernel.actions.value_or("")}});
  return table;
}

Tuning bench::sumTunings(ArrayRef<KernelResult> kernels) {
  Tuning total;
  for (const KernelResult &kernel : kernels) {
    Tuning found = kernel.tuning.value_or(Tuning());
    total.defaultNs += double(kernel.count) * found.defaultNs;
    total.bestNs += double(kernel.count) * found.bestNs;
    total.candidates += found.candidates;
  }
  return total;
}

Line bench::summarizeTuning(ArrayRef<KernelResult> kernels) {
  Tuning total = sumTunings(kernels);
  return {"tuned",
          formatStr("{0} -> {1}, {2} (weighted by count); {3} compiled",
                    formatDuration(total.defaultNs),
                    formatDuration(total.bestNs),
                    describeGain(total.defaultNs, total.bestNs).text,
                    plural(total.candidates, "candidate"))};
}
