//===- Page.h ---------------------------------------------------*- C++ -*-===//
//
// What the HTML pages share.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_REPORT_PAGE_H
#define REWRITEBENCH_LIB_REPORT_PAGE_H

#include "RewriteBench/Report/Digest.h"

namespace mlir::bench {

json::Array toArray(ArrayRef<Line> lines);

/// Fills a Mustache template from `data`, and from the style sheet as `style`.
std::string fillPage(StringRef pageTemplate, json::Object data);

/// A page without scripts has sections, each with a digest and perhaps a plot.
json::Value describeSection(const Digest &digest, StringRef png);
std::string renderSections(StringRef title, json::Array sections);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_REPORT_PAGE_H
