#include "task/reduction_length.h"

#include "os/thread_storage.h"

#include <string.h>

enum { UNTOUCHED = 0xa5 };

// The right variable is the one that, when smaller, makes the initialiser stop early. Zero is the
// last resort, since UBSan objects to it.
static bool holds_length(uint64_t *variable, const struct task_reduction_item *item,
                         unsigned char *scratch) {
  uint64_t value = *variable;
  if (!value || item->bytes % value)
    return false;
  memset(scratch, UNTOUCHED, item->bytes);
  *variable = value > 1;
  item->initialise(scratch, item->original);
  if (item->finalise)
    item->finalise(scratch);
  *variable = value;
  for (size_t i = value > 1 ? item->bytes / value : 0; i < item->bytes; i++)
    if (scratch[i] != UNTOUCHED)
      return false;
  return true;
}

// It is a common symbol, and linkers put those last.
struct hidden_length reduction_length_find(const struct task_reduction_item *item, void *scratch) {
  struct thread_storage storage = thread_storage_of((const void *)item->initialise);
  uint64_t *words = (uint64_t *)storage.start;
  for (size_t count = storage.bytes / sizeof *words; count && item->bytes; count--)
    if (holds_length(&words[count - 1], item, scratch))
      return (struct hidden_length){true, count - 1, words[count - 1]};
  return (struct hidden_length){0};
}

struct hidden_length reduction_length_swap(const struct task_reduction_item *item,
                                           struct hidden_length length) {
  if (!length.is_found)
    return length;
  uint64_t *words = (uint64_t *)thread_storage_of((const void *)item->initialise).start;
  if (!words) {
    // The first use makes the variables, and finds a length of zero.
    item->combine(item->shared, item->shared);
    words = (uint64_t *)thread_storage_of((const void *)item->initialise).start;
  }
  if (!words)
    return (struct hidden_length){0};
  struct hidden_length before = {true, length.word, words[length.word]};
  words[length.word] = length.value;
  return before;
}
