// Each rule alone, where it fires and at a near miss where it must not.
// RUN: split-file %s %t
// RUN: %S/Inputs/check-rule uop-simplify div-in-range %t %s
// RUN: %S/Inputs/check-rule uop-simplify mod-in-range %t %s
// RUN: %S/Inputs/check-rule uop-simplify div-by-congruence %t %s
// RUN: %S/Inputs/check-rule uop-simplify mod-by-congruence %t %s
// RUN: %S/Inputs/check-rule uop-simplify div-split-multiples %t %s
// RUN: %S/Inputs/check-rule uop-simplify mod-drop-multiples %t %s
// RUN: %S/Inputs/check-rule uop-simplify div-common-factor %t %s
// RUN: %S/Inputs/check-rule uop-simplify mod-common-factor %t %s
// RUN: %S/Inputs/check-rule uop-simplify div-of-div %t %s
// RUN: %S/Inputs/check-rule uop-simplify mod-of-mod %t %s
// RUN: %S/Inputs/check-rule uop-simplify combine-like-terms %t %s
// RUN: %S/Inputs/check-rule uop-simplify div-mod-recombine %t %s

//--- div-in-range.mlir
// a / 4
func.func @fires() -> index {
  %a = uop.range axis 0 extent 4
  %c4 = uop.const 4 : index
  %0 = uop.div %a, %c4 : index
  return %0 : index
}
// DIV-IN-RANGE-LABEL: @fires
// DIV-IN-RANGE-NEXT: uop.const 0
// DIV-IN-RANGE-NEXT: return

//--- div-in-range.miss.mlir
// a / 4
func.func @near_miss() -> index {
  %a = uop.range axis 0 extent 5
  %c4 = uop.const 4 : index
  %0 = uop.div %a, %c4 : index
  return %0 : index
}

//--- mod-in-range.mlir
// a % 4
func.func @fires() -> index {
  %a = uop.range axis 0 extent 4
  %c4 = uop.const 4 : index
  %0 = uop.mod %a, %c4 : index
  return %0 : index
}
// MOD-IN-RANGE-LABEL: @fires
// MOD-IN-RANGE-NEXT: uop.range
// MOD-IN-RANGE-NEXT: return

//--- mod-in-range.miss.mlir
// (a + -1) % 4
func.func @near_miss() -> index {
  %a = uop.range axis 0 extent 4
  %cm1 = uop.const -1 : index
  %0 = uop.add %a, %cm1 : index
  %c4 = uop.const 4 : index
  %1 = uop.mod %0, %c4 : index
  return %1 : index
}

//--- div-by-congruence.mlir
// (a * 9 + b) / 8
func.func @fires() -> index {
  %a = uop.range axis 0 extent 4
  %b = uop.range axis 1 extent 5
  %c9 = uop.const 9 : index
  %0 = uop.mul %a, %c9 : index
  %1 = uop.add %0, %b : index
  %c8 = uop.const 8 : index
  %2 = uop.div %1, %c8 : index
  return %2 : index
}
// DIV-BY-CONGRUENCE-LABEL: @fires
// DIV-BY-CONGRUENCE-NEXT: uop.range axis 0
// DIV-BY-CONGRUENCE-NEXT: return

//--- div-by-congruence.miss.mlir
// (a * 9 + b) / 8
func.func @near_miss() -> index {
  %a = uop.range axis 0 extent 4
  %b = uop.range axis 1 extent 6
  %c9 = uop.const 9 : index
  %0 = uop.mul %a, %c9 : index
  %1 = uop.add %0, %b : index
  %c8 = uop.const 8 : index
  %2 = uop.div %1, %c8 : index
  return %2 : index
}

//--- mod-by-congruence.mlir
// (a * 9 + b) % 8
func.func @fires() -> index {
  %a = uop.range axis 0 extent 4
  %b = uop.range axis 1 extent 5
  %c9 = uop.const 9 : index
  %0 = uop.mul %a, %c9 : index
  %1 = uop.add %0, %b : index
  %c8 = uop.const 8 : index
  %2 = uop.mod %1, %c8 : index
  return %2 : index
}
// MOD-BY-CONGRUENCE-LABEL: @fires
// MOD-BY-CONGRUENCE-NEXT: uop.range
// MOD-BY-CONGRUENCE-NEXT: uop.range
// MOD-BY-CONGRUENCE-NEXT: uop.add %0, %1
// MOD-BY-CONGRUENCE-NEXT: return

//--- mod-by-congruence.miss.mlir
// (a * 9 + b) % 8
func.func @near_miss() -> index {
  %a = uop.range axis 0 extent 4
  %b = uop.range axis 1 extent 6
  %c9 = uop.const 9 : index
  %0 = uop.mul %a, %c9 : index
  %1 = uop.add %0, %b : index
  %c8 = uop.const 8 : index
  %2 = uop.mod %1, %c8 : index
  return %2 : index
}

//--- div-split-multiples.mlir
// (a * 4 + b) / 4
func.func @fires() -> index {
  %a = uop.range axis 0 extent 4
  %b = uop.range axis 1 extent 9
  %c4 = uop.const 4 : index
  %0 = uop.mul %a, %c4 : index
  %1 = uop.add %0, %b : index
  %2 = uop.div %1, %c4 : index
  return %2 : index
}
// DIV-SPLIT-MULTIPLES-LABEL: @fires
// DIV-SPLIT-MULTIPLES-NEXT: uop.const 4
// DIV-SPLIT-MULTIPLES-NEXT: uop.range
// DIV-SPLIT-MULTIPLES-NEXT: uop.range
// DIV-SPLIT-MULTIPLES-NEXT: uop.div %2, %0
// DIV-SPLIT-MULTIPLES-NEXT: uop.add %1, %3
// DIV-SPLIT-MULTIPLES-NEXT: return

//--- div-split-multiples.miss.mlir
// (a * 6 + b) / 4
func.func @near_miss() -> index {
  %a = uop.range axis 0 extent 4
  %b = uop.range axis 1 extent 9
  %c6 = uop.const 6 : index
  %0 = uop.mul %a, %c6 : index
  %1 = uop.add %0, %b : index
  %c4 = uop.const 4 : index
  %2 = uop.div %1, %c4 : index
  return %2 : index
}

//--- mod-drop-multiples.mlir
// (a * 4 + b) % 4
func.func @fires() -> index {
  %a = uop.range axis 0 extent 4
  %b = uop.range axis 1 extent 9
  %c4 = uop.const 4 : index
  %0 = uop.mul %a, %c4 : index
  %1 = uop.add %0, %b : index
  %2 = uop.mod %1, %c4 : index
  return %2 : index
}
// MOD-DROP-MULTIPLES-LABEL: @fires
// MOD-DROP-MULTIPLES-NEXT: uop.const 4
// MOD-DROP-MULTIPLES-NEXT: uop.range axis 1
// MOD-DROP-MULTIPLES-NEXT: uop.mod %1, %0
// MOD-DROP-MULTIPLES-NEXT: return

//--- mod-drop-multiples.miss.mlir
// (a * 6 + b) % 4
func.func @near_miss() -> index {
  %a = uop.range axis 0 extent 4
  %b = uop.range axis 1 extent 9
  %c6 = uop.const 6 : index
  %0 = uop.mul %a, %c6 : index
  %1 = uop.add %0, %b : index
  %c4 = uop.const 4 : index
  %2 = uop.mod %1, %c4 : index
  return %2 : index
}

//--- div-common-factor.mlir
// (a * 4 + b) / 12
func.func @fires() -> index {
  %a = uop.range axis 0 extent 9
  %b = uop.range axis 1 extent 4
  %c4 = uop.const 4 : index
  %0 = uop.mul %a, %c4 : index
  %1 = uop.add %0, %b : index
  %c12 = uop.const 12 : index
  %2 = uop.div %1, %c12 : index
  return %2 : index
}
// DIV-COMMON-FACTOR-LABEL: @fires
// DIV-COMMON-FACTOR-NEXT: uop.const 3
// DIV-COMMON-FACTOR-NEXT: uop.range axis 0
// DIV-COMMON-FACTOR-NEXT: uop.div %1, %0
// DIV-COMMON-FACTOR-NEXT: return

//--- div-common-factor.miss.mlir
// (a * 4 + b) / 12
func.func @near_miss() -> index {
  %a = uop.range axis 0 extent 9
  %b = uop.range axis 1 extent 5
  %c4 = uop.const 4 : index
  %0 = uop.mul %a, %c4 : index
  %1 = uop.add %0, %b : index
  %c12 = uop.const 12 : index
  %2 = uop.div %1, %c12 : index
  return %2 : index
}

//--- mod-common-factor.mlir
// (a * 4) % 12
func.func @fires() -> index {
  %a = uop.range axis 0 extent 9
  %c4 = uop.const 4 : index
  %0 = uop.mul %a, %c4 : index
  %c12 = uop.const 12 : index
  %1 = uop.mod %0, %c12 : index
  return %1 : index
}
// MOD-COMMON-FACTOR-LABEL: @fires
// MOD-COMMON-FACTOR-NEXT: uop.const
// MOD-COMMON-FACTOR-NEXT: uop.const
// MOD-COMMON-FACTOR-NEXT: uop.range
// MOD-COMMON-FACTOR-NEXT: uop.mod
// MOD-COMMON-FACTOR-NEXT: uop.mul
// MOD-COMMON-FACTOR-NEXT: return

//--- mod-common-factor.miss.mlir
// (a * 5) % 12
func.func @near_miss() -> index {
  %a = uop.range axis 0 extent 9
  %c5 = uop.const 5 : index
  %0 = uop.mul %a, %c5 : index
  %c12 = uop.const 12 : index
  %1 = uop.mod %0, %c12 : index
  return %1 : index
}

//--- div-of-div.mlir
// a / 2 / 3
func.func @fires() -> index {
  %a = uop.range axis 0 extent 20
  %c2 = uop.const 2 : index
  %0 = uop.div %a, %c2 : index
  %c3 = uop.const 3 : index
  %1 = uop.div %0, %c3 : index
  return %1 : index
}
// DIV-OF-DIV-LABEL: @fires
// DIV-OF-DIV-NEXT: uop.const 6
// DIV-OF-DIV-NEXT: uop.range
// DIV-OF-DIV-NEXT: uop.div %1, %0
// DIV-OF-DIV-NEXT: return

//--- div-of-div.miss.mlir
// a / 2 * 5 / 3
func.func @near_miss() -> index {
  %a = uop.range axis 0 extent 20
  %c2 = uop.const 2 : index
  %0 = uop.div %a, %c2 : index
  %c5 = uop.const 5 : index
  %1 = uop.mul %0, %c5 : index
  %c3 = uop.const 3 : index
  %2 = uop.div %1, %c3 : index
  return %2 : index
}

//--- mod-of-mod.mlir
// a % 12 % 4
func.func @fires() -> index {
  %a = uop.range axis 0 extent 20
  %c12 = uop.const 12 : index
  %0 = uop.mod %a, %c12 : index
  %c4 = uop.const 4 : index
  %1 = uop.mod %0, %c4 : index
  return %1 : index
}
// MOD-OF-MOD-LABEL: @fires
// MOD-OF-MOD-NEXT: uop.const 4
// MOD-OF-MOD-NEXT: uop.range
// MOD-OF-MOD-NEXT: uop.mod %1, %0
// MOD-OF-MOD-NEXT: return

//--- mod-of-mod.miss.mlir
// a % 12 % 5
func.func @near_miss() -> index {
  %a = uop.range axis 0 extent 20
  %c12 = uop.const 12 : index
  %0 = uop.mod %a, %c12 : index
  %c5 = uop.const 5 : index
  %1 = uop.mod %0, %c5 : index
  return %1 : index
}

//--- combine-like-terms.mlir
// a * 3 + b - a * 2
func.func @fires() -> index {
  %a = uop.range axis 0 extent 4
  %b = uop.range axis 1 extent 4
  %c3 = uop.const 3 : index
  %0 = uop.mul %a, %c3 : index
  %1 = uop.add %0, %b : index
  %c2 = uop.const 2 : index
  %2 = uop.mul %a, %c2 : index
  %3 = uop.sub %1, %2 : index
  return %3 : index
}
// COMBINE-LIKE-TERMS-LABEL: @fires
// COMBINE-LIKE-TERMS-NEXT: uop.range
// COMBINE-LIKE-TERMS-NEXT: uop.range
// COMBINE-LIKE-TERMS-NEXT: uop.add %0, %1
// COMBINE-LIKE-TERMS-NEXT: return

//--- combine-like-terms.miss.mlir
// a * 3 + b
func.func @near_miss() -> index {
  %a = uop.range axis 0 extent 4
  %b = uop.range axis 1 extent 4
  %c3 = uop.const 3 : index
  %0 = uop.mul %a, %c3 : index
  %1 = uop.add %0, %b : index
  return %1 : index
}

//--- div-mod-recombine.mlir
// a / 4 * 4 + a % 4
func.func @fires() -> index {
  %a = uop.range axis 0 extent 20
  %c4 = uop.const 4 : index
  %0 = uop.div %a, %c4 : index
  %1 = uop.mul %0, %c4 : index
  %2 = uop.mod %a, %c4 : index
  %3 = uop.add %1, %2 : index
  return %3 : index
}
// DIV-MOD-RECOMBINE-LABEL: @fires
// DIV-MOD-RECOMBINE-NEXT: uop.range
// DIV-MOD-RECOMBINE-NEXT: return

//--- div-mod-recombine.miss.mlir
// a / 4 * 5 + a % 4
func.func @near_miss() -> index {
  %a = uop.range axis 0 extent 20
  %c4 = uop.const 4 : index
  %0 = uop.div %a, %c4 : index
  %c5 = uop.const 5 : index
  %1 = uop.mul %0, %c5 : index
  %2 = uop.mod %a, %c4 : index
  %3 = uop.add %1, %2 : index
  return %3 : index
}
