// Quantities in the unit that suits them.
#pragma once

#include <stdint.h>

struct amount {
  char text[24];
};

struct amount amount_of_time(int64_t nanoseconds);
struct amount amount_of_bytes(uint64_t bytes);
struct amount amount_as_percentage(double share);
