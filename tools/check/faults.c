#include "check/faults.h"

#include "check/caller.h"
#include "check/finding.h"
#include "check/work.h"
#include "tomte_link.h"

#include <pthread.h>
#include <signal.h>

// Half the gap between two allocations of the arena.
enum { NEAR_BYTES = 32 << 10 };

static struct sigaction earlier_actions[NSIG];

static const char *relation(const struct block *block, const void *pointer) {
  uintptr_t address = (uintptr_t)pointer;
  if (address < block->address)
    return finding_phrase("%zu bytes before the start of", block->address - address);
  if (address >= block->address + block->size)
    return finding_phrase("%zu bytes past the end of", address - block->address - block->size);
  return finding_phrase("byte %zu of", address - block->address);
}

static _Noreturn void report_access(const char *fault, const void *address,
                                    const struct block *block) {
  if (block)
    finding_begin("%s: %s %s", fault, relation(block, address), block_name(block));
  else
    finding_begin("%s, at address %#zx", fault, (uintptr_t)address);
  finding_add_at(source_of_call(caller_of_fault()), "the access is");
  if (block)
    block_add_history(block);
  finding_end();
}

static void pass_on(int number, siginfo_t *details, void *context) {
  const struct sigaction *earlier = &earlier_actions[number];
  if (earlier->sa_handler == SIG_DFL || earlier->sa_handler == SIG_IGN ||
      earlier->sa_flags & SA_RESETHAND) {
    // A real fault happens again on return.
    sigaction(number, earlier, NULL);
    if (details->si_code <= 0)
      (void)raise(number);
  } else if (earlier->sa_flags & SA_SIGINFO) {
    earlier->sa_sigaction(number, details, context);
  } else {
    earlier->sa_handler(number);
  }
}

static void examine(const void *address) {
  rehearsal_on_fault(address);
  // Outside the arena, the address of an ended block may be anything's by now.
  struct block found;
  bool is_known = arena_contains(address)
                      ? blocks_find_near((uintptr_t)address, NEAR_BYTES, &found)
                      : blocks_find_near((uintptr_t)address, 0, &found) && !found.has_ended;
  const struct block *block = is_known ? &found : NULL;
  if (tomte_link_region_argument())
    report_access("a kernel touches unmapped memory", address, block);
  if (block || arena_contains(address))
    report_access(work_is_under_way() ? "a copy reaches outside its device memory"
                                      : "the host touches device memory",
                  address, block);
}

static void on_fault(int number, siginfo_t *details, void *context) {
  if (details->si_code > 0)
    examine(details->si_addr);
  pass_on(number, details, context);
}

static void install(void) {
  struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};
  sigaction(SIGSEGV, &action, &earlier_actions[SIGSEGV]);
  sigaction(SIGBUS, &action, &earlier_actions[SIGBUS]);
}

void faults_catch(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, install);
}

void faults_report_overrun(const void *address, const void *written) {
  struct block block;
  bool is_known = blocks_find_near((uintptr_t)address, 0, &block) ||
                  blocks_find_near((uintptr_t)address, NEAR_BYTES, &block);
  if (is_known) {
    finding_begin("a kernel touches unmapped memory: it has written %s %s",
                  relation(&block, written), block_name(&block));
    block_add_history(&block);
  } else {
    finding_begin("a kernel touches unmapped memory: it has written beside a private copy");
    finding_add_at(place_source(work_place()), "the construct is");
  }
  finding_end();
}

static const char *name_of_word(const struct suspect *suspect) {
  const char *name = suspect->argument >= 0 ? work_argument_name(suspect->argument) : NULL;
  struct block block;
  if (name)
    return finding_phrase("`%s`", name);
  if (suspect->argument >= 0)
    return finding_phrase("its argument %d", suspect->argument);
  if (blocks_find_near((uintptr_t)suspect->word, 0, &block) && !block.has_ended)
    return finding_phrase("the pointer at %s %s", relation(&block, suspect->word),
                          block_name(&block));
  return "a pointer in a firstprivate variable";
}

void faults_report_host_pointer(const struct verdict *verdict) {
  const struct suspect *suspect = verdict->culprit;
  const char *symbol = source_at(suspect->value)->symbol;
  finding_begin("a kernel touches unmapped memory through %s", name_of_word(suspect));
  finding_add_at(source_of_call(verdict->code), "the access is");
  finding_add("the pointer holds the host address %p%s", suspect->value,
              symbol ? finding_phrase(", in `%s`", symbol) : "");
  finding_add_at(place_source(work_place()),
                 "no map clause gives it a device address for the kernel");
  finding_end();
}
