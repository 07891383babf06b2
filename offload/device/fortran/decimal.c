#include "fortran/decimal.h"

#include "fortran/real_functions.h"

#include <float.h>

static void drop_trailing_zeros(struct decimal *number) {
  while (number->count && !number->digits[number->count - 1])
    number->count--;
}

// Here the lowest digit comes first.
static void multiply_add(struct decimal *number, uint32_t factor, uint64_t carry) {
  for (int index = 0; index < number->count || carry; index++) {
    carry += (uint64_t)decimal_digit(number, index) * factor;
    number->digits[index] = carry % 10;
    number->count = MAX(number->count, index + 1);
    carry /= 10;
  }
}

// integer * 2^power, which for a negative power is integer * 5^-power * 10^power.
static NOINLINE void convert(struct decimal *result, uint64_t integer, int power) {
  result->count = 0;
  multiply_add(result, 1, integer);
  for (int left = power < 0 ? -power : power; left > 0;) {
    uint32_t factor = 1;
    for (; left > 0 && factor < UINT32_MAX / 5; left--)
      factor *= power < 0 ? 5 : 2;
    multiply_add(result, factor, 0);
  }
  result->exponent = result->count ? result->count + MIN(power, 0) : 0;
  for (int low = 0, high = result->count - 1; low < high; low++, high--) {
    uint8_t digit = result->digits[low];
    result->digits[low] = result->digits[high];
    result->digits[high] = digit;
  }
  drop_trailing_zeros(result);
}

// The magnitude is integer * 2^power, and that of the next number is 2^power more.
struct binary {
  uint64_t integer;
  int power;
  bool has_nearer_predecessor;
};

static struct binary split(double number, size_t size) {
  int bits = size == sizeof(float) ? FLT_MANT_DIG : DBL_MANT_DIG;
  int least = (size == sizeof(float) ? FLT_MIN_EXP : DBL_MIN_EXP) - bits;
  int power = number == 0 ? 0 : MAX(ilogb(number) + 1 - bits, least);
  uint64_t integer = (uint64_t)ldexp(fabs(number), -power);
  return (struct binary){integer, power, integer == (uint64_t)1 << (bits - 1) && power > least};
}

void decimal_exact(struct decimal *result, double number) {
  struct binary binary = split(number, sizeof number);
  convert(result, binary.integer, binary.power);
}

enum { LEADING_DIGITS = 18 }; // more than any double needs

// The number in units of 10^(exponent - LEADING_DIGITS), rounded down.
static uint64_t leading_digits(const struct decimal *number, int exponent) {
  uint64_t value = 0;
  for (int index = 0; index < LEADING_DIGITS; index++)
    value = value * 10 + decimal_digit(number, index - (exponent - number->exponent));
  return value;
}

// Takes the roundest value that lies strictly between the midpoints to the two neighbours.
void decimal_shortest(struct decimal *result, double number, size_t size) {
  if (number == 0) {
    decimal_exact(result, number);
    return;
  }
  struct binary binary = split(number, size);
  convert(result, 4 * binary.integer + 2, binary.power - 2);
  int exponent = result->exponent;
  uint64_t highest = leading_digits(result, exponent) - (result->count <= LEADING_DIGITS);
  convert(result, 4 * binary.integer - 2 + binary.has_nearer_predecessor, binary.power - 2);
  uint64_t lowest = leading_digits(result, exponent) + 1;
  convert(result, binary.integer, binary.power);
  uint64_t unit = 1;
  while (highest / (unit * 10) * (unit * 10) >= lowest)
    unit *= 10;
  uint64_t value = (leading_digits(result, exponent) + unit / 2) / unit * unit;
  value += value < lowest ? unit : 0;
  value -= value > highest ? unit : 0;
  convert(result, value, 0);
  result->exponent += exponent - LEADING_DIGITS;
}

void decimal_round(struct decimal *number, int count) {
  if (count >= number->count)
    return;
  int next = decimal_digit(number, count);
  bool goes_up = next > 5 ||
                 (next == 5 && (number->count > count + 1 || decimal_digit(number, count - 1) % 2));
  number->count = MAX(count, 0);
  while (goes_up && number->count && number->digits[number->count - 1] == 9)
    number->count--;
  if (goes_up && number->count) {
    number->digits[number->count - 1]++;
  } else if (goes_up) {
    number->digits[number->count++] = 1;
    number->exponent++;
  }
  drop_trailing_zeros(number);
  if (!number->count)
    number->exponent = 0;
}
