#include "check/remarks.h"

#include "check/guarded_table.h"
#include "check/threads.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct tally {
  enum remark remark;
  const struct source *source, *region;
  uint64_t count;
};

static struct guarded_table tallies;

__attribute__((constructor)) static void prepare(void) { guarded_table_prepare(&tallies); }

bool remarks_are_wanted(void) {
  const void *region;
  return threads_find_own_region(&region);
}

void remarks_add(enum remark remark, struct place place) {
  const void *code;
  if (!threads_find_own_region(&code))
    return;
  // Now, since the library that holds the code may be gone at exit.
  const struct source *source = place_source(place);
  const struct source *region = source_of_call(code);
  struct key key = {table_hash_text(source->label), table_hash_text(region->label), remark};
  struct tally *tally = table_get_or_make(guarded_table_lock(&tallies), key, sizeof *tally);
  *tally = (struct tally){remark, source, region, tally->count + 1};
  guarded_table_unlock(&tallies);
}

static int compare_tallies(const void *left, const void *right) {
  const struct tally *a = left;
  const struct tally *b = right;
  int order = strverscmp(a->region->label, b->region->label);
  order = order ? order : strverscmp(a->source->label, b->source->label);
  return order ? order : compare_numbers(a->remark, b->remark);
}

void remarks_print(void) {
  static const char *const names[] = {"allocation", "free", "device wait"};
  LIST(struct tally) list = {0};
  const struct table *table = guarded_table_lock(&tallies);
  FOR_EACH_ENTRY(entry, table) { *APPEND(&list) = *(struct tally *)entry->value; }
  guarded_table_unlock(&tallies);
  SORT(&list, compare_tallies);
  FOR_EACH(tally, &list) {
    if (tally == list.items || strcmp(tally->region->label, tally[-1].region->label) != 0)
      say("check: note: inside the parallel region at %s", tally->region->label);
    (void)dprintf(STDERR_FILENO, "  %lu %s%s at %s\n", tally->count, names[tally->remark],
                  plural(tally->count), tally->source->label);
  }
  free(list.items);
}
