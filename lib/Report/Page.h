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

/// Drops null members, and spells control characters as escapes.
void cleanForPage(json::Value &value);

/// Appends the elements that hold the data of a report's scripts.
void appendPageData(const Report &report, std::string &page);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_REPORT_PAGE_H
