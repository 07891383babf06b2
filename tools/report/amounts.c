#include "report/amounts.h"

#include "support/basics.h"

#include <stdio.h>

static struct amount scale(double value, double step, const char *const *units, size_t count) {
  size_t unit = 0;
  for (; value >= step && unit + 1 < count; unit++)
    value /= step;
  struct amount amount;
  snprintf(amount.text, sizeof amount.text, "%.*f %s", unit > 0, value, units[unit]);
  return amount;
}

struct amount amount_of_time(int64_t nanoseconds) {
  static const char *const units[] = {"ns", "us", "ms", "s"};
  return scale((double)nanoseconds, 1000, units, COUNT_OF(units));
}

struct amount amount_of_bytes(uint64_t bytes) {
  static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
  return scale((double)bytes, 1024, units, COUNT_OF(units));
}

struct amount amount_as_percentage(double share) {
  struct amount amount;
  snprintf(amount.text, sizeof amount.text, "%.0f%%", 100 * share);
  return amount;
}
