// A construct counts as brief by the mean time of its tasks, and no race leaves it so for good.
#include "task/grain.h"
#include "check.h"

enum { SHORT = 200, LONG = 4000000 };
static const union task_entry entry = {.address = &entry};

static uint64_t now;

static void record(int count, uint64_t ticks) {
  for (int i = 0; i < count; i++, now += ticks)
    grain_record(entry, now, now + ticks, false);
}

int main(void) {
  CHECK(!grain_is_brief(entry));
  record(200, SHORT);
  CHECK(grain_is_brief(entry));
  record(1, 50 * SHORT); // an interrupt
  CHECK(grain_is_brief(entry));

  // Most are short, but nearly all the time is in the long ones.
  for (int round = 0; round < 5; round++) {
    record(1, LONG);
    record(100, SHORT);
    CHECK(!grain_is_brief(entry));
  }

  // It takes brief ones for about ten times the long one's length to make up for it.
  record(8 * LONG / SHORT, SHORT);
  CHECK(!grain_is_brief(entry));
  record(2 * LONG / SHORT, SHORT);
  CHECK(grain_is_brief(entry));

  // One thread has just found it brief, and another has recorded a long task.
  grain_of(entry)->is_brief = true;
  grain_of(entry)->credit = -1000;
  record(1, LONG);
  CHECK(!grain_is_brief(entry));
}
