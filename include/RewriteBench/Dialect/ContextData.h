//===- ContextData.h --------------------------------------------*- C++ -*-===//
//
// Giving a value to each context that is made from a registry, for code that
// has nothing but the context, such as a pass.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_DIALECT_CONTEXTDATA_H
#define REWRITEBENCH_DIALECT_CONTEXTDATA_H

#include "mlir/IR/BuiltinDialect.h"
#include "mlir/IR/DialectInterface.h"
#include "mlir/IR/DialectRegistry.h"

namespace mlir::bench {

/// A context has one `T` for each `Tag`, kept by its builtin dialect.
template <typename Tag, typename T>
class ContextData : public DialectInterface::Base<ContextData<Tag, T>> {
public:
  ContextData(Dialect *dialect, std::shared_ptr<const T> value)
      : DialectInterface::Base<ContextData>(dialect), value(std::move(value)) {}

  static void give(DialectRegistry &registry, T value) {
    auto extension = std::make_unique<Extension>();
    extension->value = std::make_shared<const T>(std::move(value));
    registry.addExtension(TypeID::get<Extension>(), std::move(extension));
  }

  /// An empty value if none was given.
  static const T &get(MLIRContext &context) {
    static const T none;
    auto *data = context.getLoadedDialect<BuiltinDialect>()
                     ->template getRegisteredInterface<ContextData>();
    return data ? *data->value : none;
  }

private:
  struct Extension : DialectExtension<Extension, BuiltinDialect> {
    void apply(MLIRContext *, BuiltinDialect *dialect) const override {
      dialect->addInterface(std::make_unique<ContextData>(dialect, value));
    }
    std::shared_ptr<const T> value;
  };

  std::shared_ptr<const T> value;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_DIALECT_CONTEXTDATA_H
