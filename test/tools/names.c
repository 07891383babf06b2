// Functions of C, C++ and Fortran get short names in a profile.
// REQUIRES: gcc
// UNSUPPORTED: sanitizer, emulated
// RUN: %compile -I%root/tools %root/tools/report/names.c %root/tools/support/basics.c
// RUN: %run

#include "report/names.h"
#include "check.h"

#include <string.h>

static const struct {
  const char *symbol, *text;
  int line, part;
} names[] = {
    {"solve", "solve", 0, 0},
    {"solve._omp_fn.2", "solve", 0, 3},
    {"solve.omp_outlined", "solve", 0, 1},
    {"solve.constprop.0", "solve", 0, 0},
    {"main$_omp_fn$1", "main", 0, 2},
    {".omp_outlined.", ".omp_outlined.", 0, 0},
    {"__omp_offloading_fd02_1a2b_run_loop_l12_l340", "run_loop_l12", 340, 0},
    {"__omp_offloading_2c_77__ZN4grid4stepEPd_l9", "grid::step", 9, 0},
    {"__omp_offloading_2c_77__QMheatPstep_l31", "heat::step", 31, 0},
    {"_QQmain", "main", 0, 0},
    {"__heat_MOD_step._omp_fn.0", "heat::step", 0, 1},
    {"_ZN2at6native12_GLOBAL__N_13addIfEEvPT_", "native::add", 0, 0},
    {"_ZNK4Tree4sizeEv", "Tree::size", 0, 0},
    {"_ZZN2at6native3sumEvENKUlllE_clEll", "native::sum", 0, 0},
    {"_ZZNK4Tree4walkEvENKUlvE_clEv", "Tree::walk", 0, 0},
    {"_ZN6MatrixlsEi", "Matrix::operator<<", 0, 0},
    {"_ZN6MatrixclEii", "Matrix::operator()", 0, 0},
    {"_Z4findIiEN3std4nodeEv", "find", 0, 0},
    {"_Znot_mangled", "_Znot_mangled", 0, 0},
    {"a_name_that_goes_on_and_on_and_on_and_on_and_on_and_on",
     "a_name_that_goes_on_and_on_and_on_and_on_and_...", 0, 0},
};

int main(void) {
  for (size_t index = 0; index < sizeof names / sizeof *names; index++) {
    struct function_name name = name_of_function(names[index].symbol);
    puts(name.text);
    CHECK(strcmp(name.text, names[index].text) == 0);
    CHECK_EQUAL(name.line, names[index].line);
    CHECK_EQUAL(name.part, names[index].part);
    free(name.text);
  }
  return 0;
}
