//===- Slides.h -------------------------------------------------*- C++ -*-===//
//
// The attributes that say how a window moves, which convolutions and pools
// share.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_ONNX_SLIDES_H
#define REWRITEBENCH_LIB_ONNX_SLIDES_H

#include "OnnxNode.h"
#include "RewriteBench/Frontend/Windows.h"

namespace mlir::bench {

using Slides = SmallVector<Slide, 3>;

/// An attribute of `count` numbers that are at least `least`, as they are by
/// default.
Expected<Shape> readSizes(OnnxNode &node, StringRef name, size_t count,
                          int64_t least);

/// The strides, dilations and pads of a window of `sizes`.
Expected<Slides> readSteps(OnnxNode &node, ArrayRef<int64_t> sizes);

/// Those and the kernel_shape. `window` is the weight's, and empty for a pool.
Expected<Slides> readSlides(OnnxNode &node, ArrayRef<int64_t> window = {});

Expected<StringRef> readAutoPad(OnnxNode &node);

/// SAME_UPPER puts an odd unit last, and the others first.
void sharePadding(Slide &slide, int64_t total, StringRef autoPad);

Error applyAutoPad(OnnxNode &node, Slides &slides);

Error checkWindowFits(const Tensor &x, ArrayRef<Slide> slides);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_ONNX_SLIDES_H
