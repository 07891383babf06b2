#include "report/repeats.h"

#include "activity/kind.h"
#include "report/amounts.h"

#include <string.h>

// A smaller item, such as the result of a reduction, has to be copied each time and costs nothing.
enum { FEWEST_REPEATS = 2, SMALLEST_ITEM_BYTES = 64, MOST_SHOWN = 10, MOST_PLACES = 3 };

// One variable, going one way. Without names, all that one place copies.
struct repeat {
  const char *variable;
  enum activity_kind kind;
  uint64_t count, repeats, bytes;
  size_t place_count;
  const char *places[MOST_PLACES + 1];
};

static void add_place(struct repeat *repeat, const char *label) {
  for (size_t index = 0; index < repeat->place_count; index++)
    if (strcmp(repeat->places[index], label) == 0)
      return;
  if (repeat->place_count < MOST_PLACES)
    repeat->places[repeat->place_count++] = label;
  else
    repeat->places[MOST_PLACES] = "elsewhere";
}

static void add_total(struct table *repeats, struct process *process, const struct record *total) {
  const char *variable = recording_variable(process, total);
  const char *label = recording_source(process, total)->label;
  struct key key = {variable ? total->name : table_hash_text(label), total->kind, 0};
  struct repeat *repeat = table_get_or_make(repeats, key, sizeof *repeat);
  repeat->variable = variable ? variable : "data";
  repeat->kind = total->kind;
  repeat->count += total->total.count;
  repeat->repeats += total->total.repeats;
  repeat->bytes += total->total.bytes;
  add_place(repeat, label);
}

static int compare_repeats(const void *left, const void *right) {
  const struct repeat *a = left;
  const struct repeat *b = right;
  if (a->bytes != b->bytes)
    return compare_numbers((int64_t)b->bytes, (int64_t)a->bytes);
  return a->kind != b->kind ? compare_numbers(a->kind, b->kind) : strcmp(a->variable, b->variable);
}

static void write_repeat(FILE *out, const struct repeat *repeat) {
  const char *direction = repeat->kind == ACTIVITY_COPY_TO_DEVICE ? "to the device"
                          : repeat->kind == ACTIVITY_COPY_TO_HOST ? "to the host"
                                                                  : "on devices";
  fprintf(out, "  %s: copied %s %lu times, %s in all, at", repeat->variable, direction,
          repeat->count, amount_of_bytes(repeat->bytes).text);
  for (size_t index = 0; index <= MOST_PLACES && repeat->places[index]; index++)
    fprintf(out, "%s %s", index ? "," : "", repeat->places[index]);
  fputc('\n', out);
}

void repeats_write(FILE *out, struct process *process) {
  struct table all = {0};
  FOR_EACH(item, &process->records) {
    if ((*item)->type == RECORD_TOTAL && activity_is_copy((*item)->kind) &&
        (*item)->thread < FIRST_STREAM)
      add_total(&all, process, *item);
  }
  LIST(struct repeat) notable = {0};
  FOR_EACH_ENTRY(entry, &all) {
    struct repeat *repeat = entry->value;
    if (repeat->repeats >= FEWEST_REPEATS && repeat->bytes >= repeat->count * SMALLEST_ITEM_BYTES)
      *APPEND(&notable) = *repeat;
    free(repeat);
  }
  SORT(&notable, compare_repeats);
  if (notable.count)
    fputs("\nCopied again and again; a `target data` region would keep it on the device:\n", out);
  for (size_t index = 0; index < notable.count && index < MOST_SHOWN; index++)
    write_repeat(out, &notable.items[index]);
  if (notable.count > MOST_SHOWN)
    fprintf(out, "  and %zu smaller\n", notable.count - MOST_SHOWN);
  free(notable.items);
  table_clear(&all);
}
