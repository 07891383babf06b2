#include "os/cpu_mask.h"

enum { WORD_COUNT = MAX_CPUS / CPUS_PER_WORD };

int cpu_mask_next(const struct cpu_mask *mask, int from) {
  unsigned long wanted = ~0UL << (from % CPUS_PER_WORD);
  for (int word = from / CPUS_PER_WORD; word < WORD_COUNT; word++, wanted = ~0UL)
    if (mask->words[word] & wanted)
      return word * CPUS_PER_WORD + __builtin_ctzl(mask->words[word] & wanted);
  return -1;
}

int cpu_mask_count(const struct cpu_mask *mask) {
  int count = 0;
  for (int word = 0; word < WORD_COUNT; word++)
    if (mask->words[word]) // most are empty, and x86-64 may have no instruction for this
      count += __builtin_popcountl(mask->words[word]);
  return count;
}

bool cpu_mask_is_within(const struct cpu_mask *mask, const struct cpu_mask *other) {
  for (int word = 0; word < WORD_COUNT; word++)
    if (mask->words[word] & ~other->words[word])
      return false;
  return true;
}

void cpu_mask_unite(struct cpu_mask *mask, const struct cpu_mask *other) {
  for (int word = 0; word < WORD_COUNT; word++)
    mask->words[word] |= other->words[word];
}

void cpu_mask_intersect(struct cpu_mask *mask, const struct cpu_mask *other) {
  for (int word = 0; word < WORD_COUNT; word++)
    mask->words[word] &= other->words[word];
}

void cpu_mask_subtract(struct cpu_mask *mask, const struct cpu_mask *other) {
  for (int word = 0; word < WORD_COUNT; word++)
    mask->words[word] &= ~other->words[word];
}

void cpu_mask_print(FILE *out, const struct cpu_mask *mask, enum cpu_notation notation) {
  const char *separator = "";
  for (int first = cpu_mask_next(mask, 0); first >= 0; separator = ",") {
    int end = first + 1;
    while (end < MAX_CPUS && cpu_mask_has(mask, end))
      end++;
    if (end == first + 1)
      fprintf(out, "%s%d", separator, first);
    else if (notation == CPUS_AS_RANGES)
      fprintf(out, "%s%d-%d", separator, first, end - 1);
    else
      fprintf(out, "%s%d:%d", separator, first, end - first);
    first = cpu_mask_next(mask, end);
  }
}
