// Reading the data costs as much as copying it. So only the 3rd, 9th, 33rd and so on of the uploads
// of the same bytes are examined. Each is compared with what the host held after the last upload,
// or the last download that it waited for. If that is the same, the device has had these values
// already.
#include "record/contents.h"

#include "support/digest.h"
#include "support/table.h"

#include <stdatomic.h>

// A smaller item, such as the result of a reduction, has to be copied each time and costs nothing.
enum { SMALLEST_ITEM_BYTES = 64, HISTORY_BITS = 12, MOST_AWAITED = 32 };

// Items that share an entry, or threads that race for one, lose a comparison.
static struct history {
  _Atomic uint64_t item, uploads;
  _Atomic uint64_t digest; // 0 if unknown
} histories[1 << HISTORY_BITS];

static _Thread_local struct download {
  struct history *history;
  uintptr_t address;
  size_t bytes;
} awaited[MOST_AWAITED];
static _Thread_local int awaited_count;

static bool precedes_comparison(uint64_t uploads) {
  return __builtin_popcountll(uploads) == 1 && __builtin_ctzll(uploads) % 2 == 1;
}

void contents_note_copy(const struct activity *copy, struct total *total) {
  if (copy->bytes < SMALLEST_ITEM_BYTES || copy->kind == ACTIVITY_COPY_ON_DEVICES)
    return;
  uint64_t item = table_hash((struct key){copy->subject, copy->bytes, copy->device});
  struct history *history = &histories[item >> (64 - HISTORY_BITS)];
  if (copy->kind == ACTIVITY_COPY_TO_HOST) {
    if (history->item == item && precedes_comparison(history->uploads) &&
        copy->construct != ACTIVITY_NONE && awaited_count < MOST_AWAITED)
      awaited[awaited_count++] = (struct download){history, copy->subject, copy->bytes};
    return;
  }
  if (atomic_exchange(&history->item, item) != item)
    history->uploads = history->digest = 0;
  uint64_t before = atomic_exchange(&history->digest, 0);
  if (before)
    ++*(digest_of(copy->subject, copy->bytes) == before ? &total->copy.unchanged
                                                        : &total->copy.changed);
  if (precedes_comparison(++history->uploads))
    history->digest = digest_of(copy->subject, copy->bytes);
}

void contents_end_construct(bool has_waited) {
  for (; awaited_count > 0; awaited_count--) {
    const struct download *download = &awaited[awaited_count - 1];
    if (has_waited)
      download->history->digest = digest_of(download->address, download->bytes);
  }
}
