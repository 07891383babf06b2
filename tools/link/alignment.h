// What is certain about the lowest bits of a kernel's addresses.
#pragma once

#include "link/arithmetic.h"

// The most that one load or store can move.
enum { WIDEST_ACCESS = 16 };

// Whether the value is a parameter, or is found from one by constant offsets and loads alone. It is
// then the same for all threads, unless the kernel changes it.
bool alignment_is_fixed(const struct variable *variable);

// A value equals one that `origin` has had, plus `remainder`, plus a multiple of `modulus`. An
// origin is a fixed parameter or loaded word, and may be absent.
struct alignment {
  const struct variable *origin;
  unsigned modulus, remainder;
};

// One for each variable, by its number.
struct alignment *alignments_find(const struct arithmetic *arithmetic);
