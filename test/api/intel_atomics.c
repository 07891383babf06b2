// Every __kmpc_atomic_* routine computes what its name says, and is atomic with respect to the
// code that this compiler makes for `atomic`. With ON_PEER set, it also passes on libiomp5.
// The values do not depend on the compiler, so only gcc's run checks them.
// Intel's compilers are for x86-64 alone.
// UNSUPPORTED: emulated
// RUN: %compile -O0 %if gcc %{ -DEVERY_ROUTINE %} %else %{ -fno-sanitize=function %}
// RUN: %run 2> called || { tail called; exit 1; }
// RUN: nm -D %lib/libomp.so.5 | grep -o '__kmpc_atomic_[^@]*' | grep -vE '_(start|end)$' > all
// RUN: %if gcc %{ not grep -vxFf called all %}
#include "../../runtime/src/abi/intel/atomic_types.h"
#include "team_sizes.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

int __kmpc_global_thread_num(void *);

// Also says which routine a failure is about.
static void *find(const char *type, const char *operation, const char *form, const char *ending) {
  char name[80];
  snprintf(name, sizeof name, "__kmpc_atomic_%s%s%s%s", type, operation, form, ending);
  fprintf(stderr, "%s\n", name);
  void *routine = dlsym(RTLD_DEFAULT, name);
  CHECK(routine);
  return routine;
}

#define CALL(result, routine, parameters, ...)                                                     \
  ((result (*)(void *, int, UNPACK parameters))(routine))(NULL, __kmpc_global_thread_num(NULL),    \
                                                          __VA_ARGS__)
#define UNPACK(...) __VA_ARGS__

#ifdef EVERY_ROUTINE

// `old` becomes `new` under the operation with `y`, and each is captured when asked for.
#define DEFINE_CHECK(type, operand)                                                                \
  static void check_##type##_##operand(const char *operation, const char *ending, bool captures,   \
                                       type old, operand y, type new) {                            \
    type x = old, got;                                                                             \
    CALL(void, find(#type, operation, "", ending), (type *, operand), &x, y);                      \
    CHECK(x == new);                                                                               \
    void *routine = captures ? find(#type, operation, "_cpt", ending) : NULL;                      \
    for (int flag = 0; captures && flag < 2; flag++) {                                             \
      x = old;                                                                                     \
      if (strcmp(#type, "cmplx4") == 0)                                                            \
        CALL(void, routine, (type *, operand, type *, int), &x, y, &got, flag);                    \
      else                                                                                         \
        got = CALL(type, routine, (type *, operand, int), &x, y, flag);                            \
      CHECK(x == new && got == (flag ? new : old));                                                \
    }                                                                                              \
  }

// These use the variables `x` and `y`, and `q` and `d` for operands of wider types.
#define SAME(type, operation, ending, new)                                                         \
  check_##type##_##type("_" #operation, ending, true, x, y, new)
#define QUAD(type, operation, ending, new)                                                         \
  check_##type##_float16("_" #operation, ending "_fp", true, x, q, new)
#define WIDER(type, operand, operation, new)                                                       \
  check_##type##_##operand("_" #operation, "_" #operand, false, x, d, new)

#define DIVISIONS(FORM, type, y) FORM(type, div, "", x / (y)), FORM(type, div, "_rev", (y) / x)
#define ARITHMETIC(FORM, type, y)                                                                  \
  FORM(type, add, "", x + (y)), FORM(type, sub, "", x - (y)), FORM(type, sub, "_rev", (y) - x),    \
      FORM(type, mul, "", x *(y)), DIVISIONS(FORM, type, y)
#define EXTREMES(type) SAME(type, min, "", x < y ? x : y), SAME(type, max, "", x > y ? x : y)

#define ACCESSES(type)                                                                             \
  do {                                                                                             \
    static const type constant = 3;                                                                \
    type variable = x, got;                                                                        \
    void *read = find(#type, "_rd", "", ""), *swap = find(#type, "_swp", "", "");                  \
    CHECK(CALL(type, read, (type *), &variable) == x);                                             \
    CHECK(getenv("ON_PEER") || CALL(type, read, (const type *), &constant) == 3);                  \
    if (strcmp(#type, "cmplx4") == 0)                                                              \
      CALL(void, swap, (type *, type, type *), &variable, y, &got);                                \
    else                                                                                           \
      got = CALL(type, swap, (type *, type), &variable, y);                                        \
    CHECK(got == x && variable == y);                                                              \
    CALL(void, find(#type, "_wr", "", ""), (type *, type), &variable, x);                          \
    CHECK(variable == x);                                                                          \
  } while (0)

#define ANY_OPERATION(type, name)                                                                  \
  do {                                                                                             \
    type variable = x;                                                                             \
    CALL(void, find(#name, "", "", ""), (type *, type *, void *), &variable, &y, subtract_##type); \
    CHECK(variable == (type)(x - y));                                                              \
  } while (0)
#define DEFINE_TYPE(type)                                                                          \
  DEFINE_CHECK(type, type)                                                                         \
  __attribute__((unused)) static void subtract_##type(type *result, type *left, type *right) {     \
    *result = *left - *right;                                                                      \
  }

#define DEFINE_INTEGERS(bytes, type, utype)                                                        \
  DEFINE_TYPE(type)                                                                                \
  DEFINE_CHECK(type, float8)                                                                       \
  DEFINE_CHECK(type, float16)                                                                      \
  DEFINE_CHECK(utype, utype)                                                                       \
  DEFINE_CHECK(utype, float16)                                                                     \
  static void compare_##bytes(type x, type y, bool equal) {                                        \
    type expected = equal ? x : y, left = equal ? y : x, variable[] = {x, x, x, x},                \
         got[] = {9, 9};                                                                           \
    CHECK(CALL(bool, find("bool_", #bytes, "_cas", ""), (type *, type, type), &variable[0],        \
               expected, y) == equal);                                                             \
    CHECK(CALL(type, find("val_", #bytes, "_cas", ""), (type *, type, type), &variable[1],         \
               expected, y) == x);                                                                 \
    CHECK(CALL(bool, find("bool_", #bytes, "_cas", "_cpt"), (type *, type, type, type *),          \
               &variable[2], expected, y, &got[0]) == equal);                                      \
    CHECK(CALL(type, find("val_", #bytes, "_cas", "_cpt"), (type *, type, type, type *),           \
               &variable[3], expected, y, &got[1]) == x);                                          \
    CHECK(memcmp(variable, (type[]){left, left, left, left}, sizeof variable) == 0);               \
    CHECK(got[0] == (equal ? 9 : x) && got[1] == left);                                            \
  }                                                                                                \
  static void signed_##bytes(type x, type y, bool equal) {                                         \
    float16 q = 2.5;                                                                               \
    float8 d = 1.5;                                                                                \
    ACCESSES(type);                                                                                \
    ANY_OPERATION(type, bytes);                                                                    \
    ARITHMETIC(SAME, type, y), ARITHMETIC(QUAD, type, q), EXTREMES(type);                          \
    WIDER(type, float8, mul, x * d), WIDER(type, float8, div, x / d);                              \
    SAME(type, andb, "", x & y), SAME(type, orb, "", x | y), SAME(type, xor, "", x ^ y);           \
    SAME(type, neqv, "", x ^ y), SAME(type, eqv, "", ~(x ^ y));                                    \
    SAME(type, andl, "", 1), SAME(type, orl, "", 1);                                               \
    if (y > 0)                                                                                     \
      SAME(type, shl, "", x * (1 << y)), SAME(type, shr, "", x >> y);                              \
    if (x > 0)                                                                                     \
      SAME(type, shl, "_rev", y * (1 << x)), SAME(type, shr, "_rev", y >> x);                      \
    compare_##bytes(x, y, equal);                                                                  \
  }                                                                                                \
  static void integers_##bytes(void) {                                                             \
    signed_##bytes(-23, 2, true);                                                                  \
    signed_##bytes(2, -23, false);                                                                 \
    float16 q = 2.5;                                                                               \
    utype x = -16, y = 3;                                                                          \
    DIVISIONS(SAME, utype, y), SAME(utype, shr, "", x >> y), QUAD(utype, div, "", x / q);          \
    y = x, x = 2;                                                                                  \
    SAME(utype, shr, "_rev", y >> x), SAME(utype, div, "_rev", y / x);                             \
    ARITHMETIC(QUAD, utype, q);                                                                    \
  }

DEFINE_INTEGERS(1, fixed1, fixed1u)
DEFINE_INTEGERS(2, fixed2, fixed2u)
DEFINE_INTEGERS(4, fixed4, fixed4u)
DEFINE_INTEGERS(8, fixed8, fixed8u)

// The operands are exact in every type, and so are the quotients of the complex ones.
#define DEFINE_NUMBERS(type, first, second, ...)                                                   \
  DEFINE_TYPE(type)                                                                                \
  static void numbers_##type(void) {                                                               \
    __attribute__((unused)) float16 q = 2.5;                                                       \
    type x = first, y = second;                                                                    \
    ACCESSES(type);                                                                                \
    ARITHMETIC(SAME, type, y);                                                                     \
    __VA_ARGS__;                                                                                   \
  }
#define WIDER_ARITHMETIC(type, operand)                                                            \
  operand d = y;                                                                                   \
  WIDER(type, operand, add, x + d), WIDER(type, operand, sub, x - d);                              \
  WIDER(type, operand, mul, x *d), WIDER(type, operand, div, x / d)

DEFINE_CHECK(float4, float8)
DEFINE_CHECK(float4, float16)
DEFINE_CHECK(float8, float16)
DEFINE_CHECK(float10, float16)
DEFINE_CHECK(cmplx4, cmplx8)
DEFINE_NUMBERS(float4, -7.5, 3, EXTREMES(float4), ARITHMETIC(QUAD, float4, q);
               WIDER_ARITHMETIC(float4, float8))
DEFINE_NUMBERS(float8, -7.5, 3, EXTREMES(float8), ARITHMETIC(QUAD, float8, q))
DEFINE_NUMBERS(float10, -7.5, 3, EXTREMES(float10), ARITHMETIC(QUAD, float10, q);
               ANY_OPERATION(float10, 10))
DEFINE_NUMBERS(float16, -7.5, 3, EXTREMES(float16))
DEFINE_NUMBERS(cmplx4, 4 - 4i, 1 + 1i, WIDER_ARITHMETIC(cmplx4, cmplx8))
DEFINE_NUMBERS(cmplx8, 4 - 4i, 1 + 1i, ANY_OPERATION(cmplx8, 16))
DEFINE_NUMBERS(cmplx10, 4 - 4i, 1 + 1i, ANY_OPERATION(cmplx10, 20))
DEFINE_NUMBERS(cmplx16, 4 - 4i, 1 + 1i, ANY_OPERATION(cmplx16, 32))

static void every_routine(void) {
  integers_1(), integers_2(), integers_4(), integers_8();
  numbers_float4(), numbers_float8(), numbers_float10(), numbers_float16();
  numbers_cmplx4(), numbers_cmplx8(), numbers_cmplx10(), numbers_cmplx16();
}

#else
static void every_routine(void) {}
#endif

enum { ADDITIONS = 2000 };

// Every other addition is the compiler's own.
#define ADD_BOTH_WAYS(type, ...)                                                                   \
  do {                                                                                             \
    type sum = 0;                                                                                  \
    void *add = find(#type, "_add", "", "");                                                       \
    _Pragma("omp parallel") for (int i = 0; i < ADDITIONS / 2; i++) {                              \
      CALL(void, add, (type *, type), &sum, 1);                                                    \
      __VA_ARGS__;                                                                                 \
    }                                                                                              \
    CHECK(sum == (type)(size * ADDITIONS));                                                        \
  } while (0)

void GOMP_atomic_start(void), GOMP_atomic_end(void);
#define INLINED _Pragma("omp atomic") sum += 1
#define AS_GFORTRAN_DOES GOMP_atomic_start(), sum += 1, GOMP_atomic_end()

// icx updates a complex number so.
static void add_by_exchange(cmplx8 *sum) {
  void (*load)(size_t, void *, void *, int) = dlvsym(RTLD_DEFAULT, "__atomic_load", "VERSION");
  bool (*exchange)(size_t, void *, void *, void *, int, int) =
      dlvsym(RTLD_DEFAULT, "__atomic_compare_exchange", "VERSION");
  cmplx8 old;
  load(sizeof old, sum, &old, __ATOMIC_RELAXED);
  while (!exchange(sizeof old, sum, &old, &(cmplx8){old + 1}, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    continue;
}

static void no_addition_is_lost(int size) {
  ADD_BOTH_WAYS(fixed2, INLINED);
  ADD_BOTH_WAYS(fixed8, INLINED);
  ADD_BOTH_WAYS(float4, INLINED);
  ADD_BOTH_WAYS(float8, INLINED);
  if (getenv("ON_PEER")) // their locks are not those of libatomic
    return;
  ADD_BOTH_WAYS(float10, INLINED);
  ADD_BOTH_WAYS(cmplx4, AS_GFORTRAN_DOES);
  ADD_BOTH_WAYS(cmplx10, AS_GFORTRAN_DOES);
  ADD_BOTH_WAYS(cmplx8, add_by_exchange(&sum));
}

int main(void) {
  every_routine();
  AT_TEAM_SIZES(no_addition_is_lost);
}
