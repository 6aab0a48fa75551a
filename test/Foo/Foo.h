//===- Foo.h ----------------------------------------------------*- C++ -*-===//
//
// A small compiler that stands for a user's: the dialect `foo`, of integer
// arithmetic, with the passes `foo-simplify` and `foo-to-arith`.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_TEST_FOO_FOO_H
#define REWRITEBENCH_TEST_FOO_FOO_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace foo {

/// All but `Lowering` and `Slow` strike at the negation of a sum.
enum class Fault { None, Rewrite, Lowering, Crash, Hang, Slow };

void registerDialect(mlir::DialectRegistry &registry);
/// The passes look at `fault` when they run.
void registerPasses(const Fault &fault);

} // namespace foo

#endif // REWRITEBENCH_TEST_FOO_FOO_H
