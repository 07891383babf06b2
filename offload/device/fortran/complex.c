// Complex functions, for both precisions. tools/flang adapts calls such as cexp and cexpf to these.
// The inverse functions follow Kahan's "Branch Cuts for Complex Elementary Functions".
// Each of the long ones is a call: in line, a few of them take ptxas many seconds.
#include "fortran/platform.h"
#include "fortran/real_functions.h"

typedef double complex __attribute__((ext_vector_type(2)));

// Beyond this, exp overflows, though its product with a sine or a half may not.
#define LARGE_EXPONENT 700.0

static complex product(complex a, complex b) {
  return (complex){a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
}

static complex times_i(complex z) { return (complex){-z.y, z.x}; }
static complex over_i(complex z) { return (complex){z.y, -z.x}; }

double tomte_complex_cabs(double x, double y) { return hypot(x, y); }

// Smith's method, which avoids the squares that would overflow.
complex tomte_complex_cdiv(double a, double b, double c, double d) {
  if (c == 0 && d == 0)
    return (complex){a, b} / c;
  if (fabs(c) >= fabs(d)) {
    double ratio = d / c;
    return (complex){a + b * ratio, b - a * ratio} / (c + d * ratio);
  }
  double ratio = c / d;
  return (complex){a * ratio + b, b * ratio - a} / (c * ratio + d);
}

NOINLINE complex tomte_complex_cexp(double x, double y) {
  if (y == 0)
    return (complex){exp(x), y};
  complex unit = {cos(y), sin(y)};
  return x > LARGE_EXPONENT ? unit * exp(x / 2) * exp(x / 2) : unit * exp(x);
}

NOINLINE complex tomte_complex_clog(double x, double y) {
  double larger = fmax(fabs(x), fabs(y));
  double smaller = fmin(fabs(x), fabs(y));
  // Near the unit circle, the logarithm of a rounded modulus has few correct digits.
  double real = larger > 0.5 && larger < 2
                    ? log1p((larger - 1) * (larger + 1) + smaller * smaller) / 2
                    : log(hypot(x, y));
  return (complex){real, atan2(y, x)};
}

NOINLINE complex tomte_complex_csqrt(double x, double y) {
  if (x == 0 && y == 0)
    return (complex){0, y};
  double root = fmax(fabs(x), fabs(y)) > 1 ? 2 * sqrt(fabs(x) / 8 + hypot(x / 8, y / 8))
                                           : sqrt(2 * (fabs(x) + hypot(x, y))) / 2;
  double other = fabs(y) / root / 2;
  return x >= 0 ? (complex){root, copysign(other, y)} : (complex){other, copysign(root, y)};
}

complex tomte_complex_cpow(double x, double y, double p, double q) {
  if (p == 0 && q == 0)
    return (complex){1, 0};
  if (x == 0 && y == 0 && p > 0)
    return (complex){0, 0};
  complex exponent = product(tomte_complex_clog(x, y), (complex){p, q});
  return tomte_complex_cexp(exponent.x, exponent.y);
}

complex tomte_complex_cpowi(double x, double y, int64_t power) {
  complex result = {1, 0};
  complex factor = {x, y};
  for (uint64_t bits = power < 0 ? -(uint64_t)power : (uint64_t)power; bits; bits /= 2) {
    if (bits % 2)
      result = product(result, factor);
    factor = product(factor, factor);
  }
  return power < 0 ? tomte_complex_cdiv(1, 0, result.x, result.y) : result;
}

NOINLINE complex tomte_complex_csinh(double x, double y) {
  return (complex){sinh(x) * cos(y), y == 0 ? y : cosh(x) * sin(y)};
}

NOINLINE complex tomte_complex_ccosh(double x, double y) {
  return (complex){cosh(x) * cos(y), y == 0 ? copysign(0, x) * y : sinh(x) * sin(y)};
}

NOINLINE complex tomte_complex_ctanh(double x, double y) {
  if (fabs(x) > 20) // where tanh rounds to 1
    return (complex){copysign(1, x), 4 * sin(y) * cos(y) * exp(-2 * fabs(x))};
  double tangent = tan(y);
  double secant_squared = 1 + tangent * tangent;
  double s = sinh(x);
  return (complex){secant_squared * sqrt(1 + s * s) * s, tangent} / (1 + secant_squared * s * s);
}

complex tomte_complex_csin(double x, double y) { return over_i(tomte_complex_csinh(-y, x)); }
complex tomte_complex_ccos(double x, double y) { return tomte_complex_ccosh(-y, x); }
complex tomte_complex_ctan(double x, double y) { return over_i(tomte_complex_ctanh(-y, x)); }

NOINLINE complex tomte_complex_casin(double x, double y) {
  complex below = tomte_complex_csqrt(1 - x, -y);
  complex above = tomte_complex_csqrt(1 + x, y);
  return (complex){atan2(x, below.x * above.x - below.y * above.y),
                   asinh(below.x * above.y - below.y * above.x)};
}

NOINLINE complex tomte_complex_cacos(double x, double y) {
  complex below = tomte_complex_csqrt(1 - x, -y);
  complex above = tomte_complex_csqrt(1 + x, y);
  return (complex){2 * atan2(below.x, above.x), asinh(above.x * below.y - above.y * below.x)};
}

NOINLINE complex tomte_complex_cacosh(double x, double y) {
  complex below = tomte_complex_csqrt(x - 1, y);
  complex above = tomte_complex_csqrt(x + 1, y);
  return (complex){asinh(below.x * above.x + below.y * above.y), 2 * atan2(below.y, above.x)};
}

NOINLINE complex tomte_complex_catanh(double x, double y) {
  double distance = hypot(1 - fabs(x), y);
  return (complex){copysign(log1p(4 * (fabs(x) / distance) / distance) / 4, x),
                   atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2};
}

complex tomte_complex_casinh(double x, double y) { return times_i(tomte_complex_casin(y, -x)); }
complex tomte_complex_catan(double x, double y) { return over_i(tomte_complex_catanh(-y, x)); }
