// The intrinsics on real numbers that flang leaves to its library. A double holds every float
// exactly, so both kinds share the work.
#include "fortran/platform.h"
#include "fortran/real_functions.h"

#include <float.h>

static int exponent_of(double x) { return x == 0 ? 0 : ilogb(x) + 1; }

static double fraction_of(double x) {
  return isfinite(x) ? ldexp(x, -exponent_of(x)) : __builtin_nan("");
}

static double scaled(double x, int64_t exponent) {
  return ldexp(x, (int)MAX(MIN(exponent, (int64_t)INT32_MAX), (int64_t)INT32_MIN));
}

static double spacing_of(double x, int digits, double tiny) {
  if (!isfinite(x))
    return __builtin_nan("");
  return x == 0 ? tiny : fmax(ldexp(1, exponent_of(x) - digits), tiny);
}

static NOINLINE double scaled_erfc(double x) {
  if (x < 25) { // where erfc has not yet underflowed
    double square = x * x;
    return exp(square) * (1 + __builtin_elementwise_fma(x, x, -square)) * erfc(x);
  }
  double sum = 1;
  double term = 1;
  for (int order = 1; order < 8; order++)
    sum += term *= -(2 * order - 1) / (2 * x * x);
  return sum / (x * sqrt(PI));
}

#define DEFINE_INTRINSICS(kind, real, remainder, digits, tiny)                                     \
  real _FortranAModReal##kind(real a, real p, const char *file, int line) {                        \
    return remainder(a, p);                                                                        \
  }                                                                                                \
  real _FortranAModuloReal##kind(real a, real p, const char *file, int line) {                     \
    real left = remainder(a, p);                                                                   \
    return left != 0 && (left < 0) != (p < 0) ? left + p : left;                                   \
  }                                                                                                \
  int32_t _FortranAExponent##kind##_4(real x) { return isfinite(x) ? exponent_of(x) : INT32_MAX; } \
  int64_t _FortranAExponent##kind##_8(real x) { return isfinite(x) ? exponent_of(x) : INT64_MAX; } \
  real _FortranAFraction##kind(real x) { return (real)fraction_of(x); }                            \
  real _FortranAScale##kind(real x, int64_t by) { return (real)scaled(x, by); }                    \
  real _FortranASetExponent##kind(real x, int64_t to) { return (real)scaled(fraction_of(x), to); } \
  real _FortranASpacing##kind(real x) { return (real)spacing_of(x, digits, tiny); }                \
  real _FortranARRSpacing##kind(real x) { return (real)ldexp(fabs(fraction_of(x)), digits); }      \
  real _FortranAErfcScaled##kind(real x) { return (real)scaled_erfc(x); }

DEFINE_INTRINSICS(4, float, fmodf, FLT_MANT_DIG, FLT_MIN)
DEFINE_INTRINSICS(8, double, fmod, DBL_MANT_DIG, DBL_MIN)

// NEAREST raises floating-point exceptions, for which a GPU has no flags.
int32_t _FortranAMapException(int32_t exceptions) { return exceptions; }
void _FortranAferaiseexcept(int32_t exceptions) {}

// Bessel functions of any order, which AMD's library lacks. Both kinds satisfy
// f(n + 1) = 2n / x * f(n) - f(n - 1).
static double recur_upwards(int order, double x, double previous, double current) {
  for (int n = 1; n < order && isfinite(current); n++) {
    double next = 2 * n / x * current - previous;
    previous = current;
    current = next;
  }
  return order == 0 ? previous : current;
}

NOINLINE double yn(int order, double x) { return recur_upwards(order, x, y0(x), y1(x)); }

// Upwards is unstable once the order passes x. There, the ratios J(n) / J(n - 1) come from a
// continued fraction, which starts far enough up for its first guess not to matter.
NOINLINE double jn(int order, double x) {
  int stable = (int)fmin((double)order, fabs(x));
  double result = recur_upwards(stable, x, j0(x), j1(x));
  double ratio = 0;
  for (int n = order + 20 + (int)sqrt(40.0 * order); stable < order && n > stable; n--) {
    ratio = x / (2 * n - x * ratio);
    if (n <= order)
      result *= ratio;
  }
  return result;
}

float ynf(int order, float x) { return (float)yn(order, x); }
float jnf(int order, float x) { return (float)jn(order, x); }
