// The types in the names of the __kmpc_atomic_* routines. A number counts the significant bytes of
// the value, or of each part of a complex one.
#pragma once

#include <stdint.h>

typedef int8_t fixed1;
typedef int16_t fixed2;
typedef int32_t fixed4;
typedef int64_t fixed8;
typedef uint8_t fixed1u;
typedef uint16_t fixed2u;
typedef uint32_t fixed4u;
typedef uint64_t fixed8u;
typedef float float4;
typedef double float8;
typedef long double float10;
typedef float float16 __attribute__((mode(TF)));
typedef _Complex float cmplx4;
typedef _Complex double cmplx8;
typedef _Complex long double cmplx10;
typedef _Complex float cmplx16 __attribute__((mode(TC)));
