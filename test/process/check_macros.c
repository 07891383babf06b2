// A check that does not hold ends the test with status 1 and shows both values.
// RUN: %compile
// RUN: %run none
// RUN: not %run integer 2>&1 | FileCheck %s --check-prefix=INTEGER
// RUN: not %run real 2>&1 | FileCheck %s --check-prefix=REAL
// RUN: not %run condition 2>&1 | FileCheck %s --check-prefix=CONDITION
#include "check.h"

int main(int argc, char **argv) {
  CHECK_EQUAL(argc, 2);
  CHECK_EQUAL(argv[2], NULL);
  char failing = argv[1][0];

  // INTEGER: got: -5000000000
  // INTEGER: want: 7
  // INTEGER: check_macros.c:[[@LINE+1]]: failed
  CHECK_EQUAL(failing == 'i' ? -5000000000 : 7, 7);

  // REAL: got: 0.25
  // REAL: want: 1
  CHECK_EQUAL(failing == 'r' ? 0.25 : 1.0, 1);

  // CONDITION: check_macros.c:[[@LINE+1]]: failed: failing != 'c'
  CHECK(failing != 'c');
}
