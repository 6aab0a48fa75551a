// REQUIRES: cuda
// RUN: %rewrite-bench %S/budget.mlir --counts --device cuda --require-check
