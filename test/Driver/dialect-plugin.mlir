// RUN: %bench %s --load-dialect-plugin %build/lib/libFaultPasses.so | FileCheck %s
// CHECK: spin dialect-plugin.mlir:{{[0-9]+}} 1 {{.*}} 2 -> 1 skipped
// CHECK: skipped spin ({{.*}}): it cannot be run: {{.*}}toy.spin

// Only a worker loads the plugin.
// RUN: rm -f %t.log.* && env LD_DEBUG=files LD_DEBUG_OUTPUT=%t.log sh -c 'echo $$ > %t.pid; exec rewrite-bench "$@"' - \
// RUN:   %s --load-dialect-plugin %build/lib/libFaultPasses.so --emit graph | grep toy.spin
// RUN: grep -q libFaultPasses %t.log.* && not grep libFaultPasses %t.log.$(cat %t.pid)

// RUN: %exits 2 %bench %s | FileCheck %s --check-prefix=WITHOUT
// WITHOUT: dialect-plugin.mlir:{{[0-9]+}}:{{.*}}unregistered dialect
func.func @spin(%x: f32) -> f32 {
  %unused = arith.addf %x, %x : f32
  %0 = "toy.spin"(%x) : (f32) -> f32
  return %0 : f32
}
