// The __kmpc_atomic_* family, which Intel's compilers call for `atomic` and for reductions. The
// table at the end makes every name: __kmpc_atomic_TYPE_OPERATION[_cpt][_rev][_OPERAND].
//
// `_cpt` returns the new value if its flag is set, and otherwise the old one. `_rev` has the
// variable on the right of the operator. `_OPERAND` names an operand of a wider type, in which the
// operation is done.
//
// A NARROW type fits in a register, and is updated by the instructions that compilers inline. A
// WIDE one goes through atomic_bytes.h.
#include "abi/intel/atomic_bytes.h"
#include "abi/intel/atomic_types.h"
#include "abi/kmpc/kmpc.h"

// The operations, on the variable `x` and the operand `y`. Integers wrap around, as they do in
// libomp. A NaN leaves the variable of `min` and `max` as it is.
#define WRAPPING(x)                                                                                \
  _Generic((x), fixed2: (fixed4u)(x), fixed4: (fixed4u)(x), fixed8: (fixed8u)(x), default: (x))
#define OP_add(x, y) (WRAPPING(x) + (y))
#define OP_sub(x, y) (WRAPPING(x) - (y))
#define OP_mul(x, y) (WRAPPING(x) * (y))
#define OP_div(x, y) ((x) / (y))
#define OP_shl(x, y) ((fixed8u)(x) << (y))
#define OP_shr(x, y) ((x) >> (y))
#define OP_andb(x, y) ((x) & (y))
#define OP_orb(x, y) ((x) | (y))
#define OP_xor(x, y) ((x) ^ (y))
#define OP_neqv(x, y) ((x) ^ (y))
#define OP_eqv(x, y) (~((x) ^ (y)))
#define OP_andl(x, y) ((x) && (y))
#define OP_orl(x, y) ((x) || (y))
#define OP_min(x, y) ((y) < (x) ? (y) : (x))
#define OP_max(x, y) ((y) > (x) ? (y) : (x))

// Each of these defines `type name(type *variable, operand y, bool returns_new)`.
#define NARROW_UPDATE_UNLESS(is_done, name, type, operand, expression)                             \
  ALWAYS_INLINE type name(type *variable, operand y, bool returns_new) {                           \
    type x, new;                                                                                   \
    __atomic_load(variable, &x, __ATOMIC_SEQ_CST);                                                 \
    do                                                                                             \
      new = (type)(expression);                                                                    \
    while (!(is_done) && !__atomic_compare_exchange(variable, &x, &new, true, __ATOMIC_SEQ_CST,    \
                                                    __ATOMIC_SEQ_CST));                            \
    return returns_new ? new : x;                                                                  \
  }
#define NARROW_UPDATE(...) NARROW_UPDATE_UNLESS(false, __VA_ARGS__)
// Most calls of `min` and `max` change nothing, and then leave the cache line shared.
#define EXTREME_UPDATE(...) NARROW_UPDATE_UNLESS(new == x, __VA_ARGS__)

// A sum of integers is one instruction, which cannot fail. With `x` as 0, the expression is what to
// add.
#define SUM_UPDATE(name, type, operand, expression)                                                \
  ALWAYS_INLINE type name(type *variable, operand y, bool returns_new) {                           \
    type x = 0;                                                                                    \
    x = __atomic_fetch_add(variable, (type)(expression), __ATOMIC_SEQ_CST);                        \
    return returns_new ? (type)(expression) : x;                                                   \
  }

#define WIDE_UPDATE(name, type, operand, expression)                                               \
  static void name##_combine(void *result, void *old, void *right) {                               \
    UNUSED type x = *(type *)old;                                                                  \
    operand y = *(operand *)right;                                                                 \
    *(type *)result = (type)(expression);                                                          \
  }                                                                                                \
  ALWAYS_INLINE type name(type *variable, operand y, bool returns_new) {                           \
    type values[2];                                                                                \
    atomic_bytes_update(sizeof(type), variable, name##_combine, &y, &values[0], &values[1]);       \
    return values[returns_new];                                                                    \
  }

#define PLAIN(name, update, type, operand)                                                         \
  EXPORT void __kmpc_atomic_##name(CALL_SITE, type *variable, operand y) {                         \
    update(variable, y, false);                                                                    \
  }

// How a captured value comes back: a complex float through a pointer, all others as the result.
#define RETURNED_CAPTURE(name, update, type, operand)                                              \
  EXPORT type __kmpc_atomic_##name(CALL_SITE, type *variable, operand y, int flag) {               \
    return update(variable, y, flag);                                                              \
  }
#define STORED_CAPTURE(name, update, type, operand)                                                \
  EXPORT void __kmpc_atomic_##name(CALL_SITE, type *variable, operand y, type *out, int flag) {    \
    *out = update(variable, y, flag);                                                              \
  }
#define RETURNED_SWAP(type)                                                                        \
  EXPORT type __kmpc_atomic_##type##_swp(CALL_SITE, type *variable, type y) {                      \
    return type##_swap(variable, y, false);                                                        \
  }
#define STORED_SWAP(type)                                                                          \
  EXPORT void __kmpc_atomic_##type##_swp(CALL_SITE, type *variable, type y, type *out) {           \
    *out = type##_swap(variable, y, false);                                                        \
  }

#define NARROW_LOAD(variable, value) __atomic_load(variable, value, __ATOMIC_SEQ_CST)
#define WIDE_LOAD(variable, value) atomic_bytes_load(sizeof *variable, variable, value)

#define READ_WRITE_SWAP(width, capture, type)                                                      \
  width##_UPDATE(type##_swap, type, type, y);                                                      \
  PLAIN(type##_wr, type##_swap, type, type);                                                       \
  capture##_SWAP(type);                                                                            \
  EXPORT type __kmpc_atomic_##type##_rd(CALL_SITE, type *variable) {                               \
    type value;                                                                                    \
    width##_LOAD(variable, &value);                                                                \
    return value;                                                                                  \
  }

// An operation with and without capture. `ending` follows `_cpt` in the name.
#define PAIR(width, capture, type, operation, ending, operand, expression)                         \
  width##_UPDATE(type##_##operation##ending, type, operand, expression);                           \
  PLAIN(type##_##operation##ending, type##_##operation##ending, type, operand);                    \
  capture##_CAPTURE(type##_##operation##_cpt##ending, type##_##operation##ending, type, operand)

#define FORWARD(width, capture, type, operation)                                                   \
  PAIR(width, capture, type, operation, , type, OP_##operation(x, y))
#define REVERSE(width, capture, type, operation)                                                   \
  PAIR(width, capture, type, operation, _rev, type, OP_##operation(y, x))
#define BOTH_WAYS(...)                                                                             \
  FORWARD(__VA_ARGS__);                                                                            \
  REVERSE(__VA_ARGS__)

#define ARITHMETIC(sum_width, width, capture, type)                                                \
  READ_WRITE_SWAP(width, capture, type);                                                           \
  FORWARD(sum_width, capture, type, add);                                                          \
  FORWARD(sum_width, capture, type, sub);                                                          \
  REVERSE(width, capture, type, sub);                                                              \
  FORWARD(width, capture, type, mul);                                                              \
  BOTH_WAYS(width, capture, type, div)

#define EXTREMES(width, type)                                                                      \
  FORWARD(width, RETURNED, type, min);                                                             \
  FORWARD(width, RETURNED, type, max)

// With an operand of quadruple precision.
#define QUAD_FORWARD(width, type, operation)                                                       \
  PAIR(width, RETURNED, type, operation, _fp, float16, OP_##operation((float16)x, y))
#define QUAD_REVERSE(width, type, operation)                                                       \
  PAIR(width, RETURNED, type, operation, _rev_fp, float16, OP_##operation(y, (float16)x))
#define QUAD_OPERAND(width, type)                                                                  \
  QUAD_FORWARD(width, type, add);                                                                  \
  QUAD_FORWARD(width, type, sub);                                                                  \
  QUAD_FORWARD(width, type, mul);                                                                  \
  QUAD_FORWARD(width, type, div);                                                                  \
  QUAD_REVERSE(width, type, sub);                                                                  \
  QUAD_REVERSE(width, type, div)

// With an operand of double precision. These have no capturing or reversed forms.
#define WIDER(width, type, operation, operand)                                                     \
  width##_UPDATE(type##_##operation##_##operand, type, operand, OP_##operation((operand)x, y));    \
  PLAIN(type##_##operation##_##operand, type##_##operation##_##operand, type, operand)
#define WIDER_PRODUCTS(width, type, operand)                                                       \
  WIDER(width, type, mul, operand);                                                                \
  WIDER(width, type, div, operand)
#define WIDER_ARITHMETIC(width, type, operand)                                                     \
  WIDER(width, type, add, operand);                                                                \
  WIDER(width, type, sub, operand);                                                                \
  WIDER_PRODUCTS(width, type, operand)

// `bool` forms return whether they swapped, and `val` forms the old value. The first capture the
// old value if they fail, and the second always capture the value that they leave.
#define COMPARE_AND_SWAP(bytes, type)                                                              \
  EXPORT type __kmpc_atomic_val_##bytes##_cas(CALL_SITE, type *variable, type old, type new) {     \
    return __sync_val_compare_and_swap(variable, old, new);                                        \
  }                                                                                                \
  EXPORT bool __kmpc_atomic_bool_##bytes##_cas(CALL_SITE, type *variable, type old, type new) {    \
    return __sync_bool_compare_and_swap(variable, old, new);                                       \
  }                                                                                                \
  EXPORT type __kmpc_atomic_val_##bytes##_cas_cpt(CALL_SITE, type *variable, type old, type new,   \
                                                  type *out) {                                     \
    type found = __sync_val_compare_and_swap(variable, old, new);                                  \
    *out = found == old ? new : found;                                                             \
    return found;                                                                                  \
  }                                                                                                \
  EXPORT bool __kmpc_atomic_bool_##bytes##_cas_cpt(CALL_SITE, type *variable, type old, type new,  \
                                                   type *out) {                                    \
    type found = __sync_val_compare_and_swap(variable, old, new);                                  \
    if (found != old)                                                                              \
      *out = found;                                                                                \
    return found == old;                                                                           \
  }

// For any other operation, which the compiler passes as a function.
#define ANY_OPERATION(name, size)                                                                  \
  EXPORT void __kmpc_atomic_##name(CALL_SITE, void *variable, void *operand,                       \
                                   atomic_combiner *combine) {                                     \
    _Alignas(max_align_t) char values[2][MAX_ATOMIC_UPDATE_BYTES];                                 \
    atomic_bytes_update(size, variable, combine, operand, values[0], values[1]);                   \
  }

// Unsigned types have only the operations whose bits differ from a signed type's.
#define INTEGERS(bytes)                                                                            \
  ARITHMETIC(SUM, NARROW, RETURNED, fixed##bytes);                                                 \
  EXTREMES(EXTREME, fixed##bytes);                                                                 \
  BOTH_WAYS(NARROW, RETURNED, fixed##bytes, shl);                                                  \
  BOTH_WAYS(NARROW, RETURNED, fixed##bytes, shr);                                                  \
  FORWARD(NARROW, RETURNED, fixed##bytes, andb);                                                   \
  FORWARD(NARROW, RETURNED, fixed##bytes, orb);                                                    \
  FORWARD(NARROW, RETURNED, fixed##bytes, xor);                                                    \
  FORWARD(NARROW, RETURNED, fixed##bytes, andl);                                                   \
  FORWARD(NARROW, RETURNED, fixed##bytes, orl);                                                    \
  FORWARD(NARROW, RETURNED, fixed##bytes, eqv);                                                    \
  FORWARD(NARROW, RETURNED, fixed##bytes, neqv);                                                   \
  WIDER_PRODUCTS(NARROW, fixed##bytes, float8);                                                    \
  QUAD_OPERAND(NARROW, fixed##bytes);                                                              \
  BOTH_WAYS(NARROW, RETURNED, fixed##bytes##u, div);                                               \
  BOTH_WAYS(NARROW, RETURNED, fixed##bytes##u, shr);                                               \
  QUAD_OPERAND(NARROW, fixed##bytes##u);                                                           \
  COMPARE_AND_SWAP(bytes, fixed##bytes);                                                           \
  ANY_OPERATION(bytes, bytes)

INTEGERS(1);
INTEGERS(2);
INTEGERS(4);
INTEGERS(8);

ARITHMETIC(NARROW, NARROW, RETURNED, float4);
EXTREMES(EXTREME, float4);
QUAD_OPERAND(NARROW, float4);

ARITHMETIC(NARROW, NARROW, RETURNED, float8);
EXTREMES(EXTREME, float8);
QUAD_OPERAND(NARROW, float8);

ARITHMETIC(WIDE, WIDE, RETURNED, float10);
EXTREMES(WIDE, float10);
QUAD_OPERAND(WIDE, float10);

ARITHMETIC(WIDE, WIDE, RETURNED, float16);
EXTREMES(WIDE, float16);

ARITHMETIC(WIDE, WIDE, STORED, cmplx4);
ARITHMETIC(WIDE, WIDE, RETURNED, cmplx8);
ARITHMETIC(WIDE, WIDE, RETURNED, cmplx10);
ARITHMETIC(WIDE, WIDE, RETURNED, cmplx16);

WIDER_ARITHMETIC(NARROW, float4, float8);
WIDER_ARITHMETIC(WIDE, cmplx4, cmplx8);

ANY_OPERATION(10, sizeof(float10));
ANY_OPERATION(16, 16);
ANY_OPERATION(20, sizeof(cmplx10));
ANY_OPERATION(32, 32);

// libiomp5's copies of three functions of libatomic, which icx calls for wide types. The orders
// of memory that follow these arguments are all met.
EXPORT void __kmpc___atomic_load_n(size_t size, const void *variable, void *value) {
  atomic_bytes_load(size, variable, value);
}

EXPORT void __kmpc___atomic_store_n(size_t size, void *variable, const void *value) {
  atomic_bytes_store(size, variable, value);
}

EXPORT bool __kmpc___atomic_compare_exchange_n(size_t size, void *variable, void *expected,
                                               const void *desired) {
  return atomic_bytes_compare_exchange(size, variable, expected, desired);
}
