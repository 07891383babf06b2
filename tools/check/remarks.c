#include "check/remarks.h"

#include "check/threads.h"
#include "support/table.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct tally {
  enum remark remark;
  const struct source *source, *region;
  uint64_t count;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct table tallies;

static void forget_in_child(void) {
  mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  tallies = (struct table){0};
}

__attribute__((constructor)) static void survive_fork(void) {
  pthread_atfork(NULL, NULL, forget_in_child);
}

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
  pthread_mutex_lock(&mutex);
  struct tally *tally = table_get_or_make(&tallies, key, sizeof *tally);
  *tally = (struct tally){remark, source, region, tally->count + 1};
  pthread_mutex_unlock(&mutex);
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
  pthread_mutex_lock(&mutex);
  FOR_EACH_ENTRY(entry, &tallies) { *APPEND(&list) = *(struct tally *)entry->value; }
  pthread_mutex_unlock(&mutex);
  SORT(&list, compare_tallies);
  FOR_EACH(tally, &list) {
    if (tally == list.items || strcmp(tally->region->label, tally[-1].region->label) != 0)
      say("check: note: inside the parallel region at %s", tally->region->label);
    (void)dprintf(STDERR_FILENO, "  %lu %s%s at %s\n", tally->count, names[tally->remark],
                  plural(tally->count), tally->source->label);
  }
  free(list.items);
}
