//===- Sentences.h ----------------------------------------------*- C++ -*-===//
//
// What a conclusion may say. Whatever must stop a reader starts in capitals.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_REPORT_SENTENCES_H
#define REWRITEBENCH_LIB_REPORT_SENTENCES_H

#include "RewriteBench/Report/ReportDiff.h"

namespace mlir::bench {

/// The wordings of one finding, from the fullest to the shortest. The last is
/// empty if the finding may go unsaid.
using Sentence = std::vector<std::string>;
using Sentences = std::vector<Sentence>;

/// `name`, shortened to leave room for other words on its line.
std::string shortName(StringRef name);
/// "rule 'x'", or else "pass 'y'".
std::string nameStep(StringRef pass, const std::optional<std::string> &rule);
/// Whether the report is from the `rules` command.
bool isLedgerOnly(const Report &report);

/// Whether any kernel's check came to a match or a mismatch.
bool isAnythingChecked(const Report &report);
bool hasAnyGate(const Gates &gates);
/// Those of a suite that the candidate's compiler can no longer run.
int64_t countLostCases(const Report &report);
/// The first for which `isWanted` holds, which is the worst, or null.
const KernelResult *
findKernel(const Report &report,
           function_ref<bool(const KernelResult &)> isWanted);
/// The mismatch to look at first, or null.
const KernelResult *findMismatch(const Report &report);
/// One on which a pipeline failed, or null.
const KernelResult *findFailedKernel(const Report &report);
/// One whose pipelines ran, and whose check was skipped or inconclusive.
const KernelResult *findUnchecked(const Report &report);
/// The kernel with the most of the candidate's `time`, weighted by count.
const KernelResult *findLongest(const Report &report,
                                std::optional<double> ArmResult::*time);

/// An interruption, wrong results, failures, and the gates that `findings`
/// fail.
void sayWhatFailed(const Report &report, ArrayRef<GateFinding> findings,
                   Sentences &sentences);
/// How much was checked, and how much of the input the report covers.
void sayWhatWasChecked(const Report &report, Sentences &sentences);

/// The reproducer of the worst fault, or why nothing was checked, or nothing.
std::string choosePostscript(const Report &report);

/// What got slower or faster, and what costs most.
void sayWhatItCosts(const Report &report, Sentences &sentences);
void sayWhatItCosts(const Diff &diff, Sentences &sentences);

/// The conclusion's last line.
std::string chooseNextStep(const Report &report);
std::string chooseNextStep(const Diff &diff, const NamedReport &before,
                           const NamedReport &now);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_REPORT_SENTENCES_H
