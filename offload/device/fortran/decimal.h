// The decimal digits of a real number. A GPU's printf cannot write into a buffer.
#ifndef TOMTE_FORTRAN_DECIMAL_H
#define TOMTE_FORTRAN_DECIMAL_H

#include "fortran/platform.h"

// The magnitude is 0.DIGITS times ten to the exponent. The last digit is not 0, and zero has none.
struct decimal {
  int count, exponent;
  uint8_t digits[772]; // as many as 2^55 * 5^1076 has
};

static inline int decimal_digit(const struct decimal *number, int index) {
  return index >= 0 && index < number->count ? number->digits[index] : 0;
}

// The number must be finite.
void decimal_exact(struct decimal *result, double number);
// The fewest digits that tell it from all other numbers of its size in bytes.
void decimal_shortest(struct decimal *result, double number, size_t size);
// To nearest, and to even on a tie. `count` may be 0 or less.
void decimal_round(struct decimal *number, int count);

#endif
