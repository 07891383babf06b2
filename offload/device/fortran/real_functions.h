// The C library's functions, which tools/flang turns into the GPU vendor's.
#ifndef TOMTE_FORTRAN_REAL_FUNCTIONS_H
#define TOMTE_FORTRAN_REAL_FUNCTIONS_H

double exp(double x), log(double x), log1p(double x), erfc(double x);
double sin(double x), cos(double x), tan(double x), atan2(double y, double x);
double sinh(double x), cosh(double x), asinh(double x), hypot(double x, double y);
double j0(double x), j1(double x), y0(double x), y1(double x);
double fmod(double x, double y), ldexp(double x, int exponent);
float fmodf(float x, float y);
int ilogb(double x);

#define sqrt(x) __builtin_elementwise_sqrt(x)
#define fabs(x) __builtin_fabs(x)
#define fmin(x, y) __builtin_fmin(x, y)
#define fmax(x, y) __builtin_fmax(x, y)
#define copysign(x, sign) __builtin_copysign(x, sign)
#define isfinite(x) __builtin_isfinite(x)

#define PI 3.14159265358979323846

#endif
