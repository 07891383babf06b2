// Unwinding the stack takes longer than a small region does. So a thread remembers where on its
// stack it found each return address. When it next meets that region at that depth, and those words
// are the same, so are the callers.
#include "record/callers.h"

#include <unwind.h>

// Beyond these, callers stay unknown.
enum { MOST_DEPTHS = 4096, MOST_CHAINS_AT_DEPTH = 256 };

struct chain {
  struct chain *next;
  int older_chains;
  int count;
  struct callers callers;
  const uint64_t *slots[MOST_CALLERS];
  uint64_t name;
};

struct walk {
  struct chain *chain;
  struct log *log;
  const uint64_t *callee_top; // of the frame before the last
};

// The unwinder gives each return address with the top of the frame that holds it. Where in that
// frame depends on the processor.
__attribute__((no_sanitize("address"))) static _Unwind_Reason_Code
visit_frame(struct _Unwind_Context *context, void *argument) {
  struct walk *walk = argument;
  struct chain *chain = walk->chain;
  uint64_t code = _Unwind_GetIP(context);
  const uint64_t *top = (const uint64_t *)_Unwind_GetCFA(context), *bottom = walk->callee_top;
  walk->callee_top = top;
  // Beyond the body of an enclosing region or task, the stack only tells which thread ran that.
  if (!bottom || !log_know_code(walk->log, (const void *)code))
    return chain->count ? _URC_END_OF_STACK : _URC_NO_REASON;
  const uint64_t *slot = top - 1;
  while (slot >= bottom && *slot != code)
    slot--;
  if (slot < bottom)
    return _URC_END_OF_STACK;
  chain->slots[chain->count] = slot;
  chain->callers.codes[chain->count++] = code;
  chain->name = table_hash((struct key){chain->name, code, 0});
  return chain->count < MOST_CALLERS ? _URC_NO_REASON : _URC_END_OF_STACK;
}

__attribute__((no_sanitize("address"))) static bool is_on_stack(const struct chain *chain) {
  for (int index = 0; index < chain->count; index++)
    if (*chain->slots[index] != chain->callers.codes[index])
      return false;
  return true;
}

static void unwind(struct chain *chain, struct log *log) {
  _Unwind_Backtrace(visit_frame, &(struct walk){chain, log, NULL});
  struct key key = {chain->name, RECORD_CALLERS, 0};
  if (table_get(&log->known_names, key))
    return;
  table_put(&log->known_names, key, log);
  struct callers *appendix =
      log_append_with(log, (struct record){RECORD_CALLERS, .name = chain->name}, sizeof *appendix);
  if (appendix)
    *appendix = chain->callers;
}

uint64_t callers_identify(struct table *known, struct log *log, const void *code) {
  struct key key = {(uintptr_t)code, (uintptr_t)__builtin_frame_address(0), 0};
  struct chain *newest = table_get(known, key);
  for (const struct chain *chain = newest; chain; chain = chain->next)
    if (is_on_stack(chain))
      return chain->name;
  if (newest ? newest->older_chains + 1 >= MOST_CHAINS_AT_DEPTH : known->count >= MOST_DEPTHS)
    return 0;
  struct chain *chain = NEW(struct chain);
  chain->next = newest;
  chain->older_chains = newest ? newest->older_chains + 1 : 0;
  unwind(chain, log);
  table_put(known, key, chain);
  return chain->name;
}

void callers_forget(struct table *known) {
  FOR_EACH_ENTRY(entry, known) {
    for (struct chain *chain = entry->value, *next; chain; chain = next) {
      next = chain->next;
      free(chain);
    }
  }
  table_clear(known);
}
