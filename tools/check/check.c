// The tool behind `tomte check`. OMPT tells it about waits, and the runtime's observer about
// memory.
#include "check/caller.h"
#include "check/finding.h"
#include "check/frees.h"
#include "check/guard.h"
#include "check/remarks.h"
#include "check/stale.h"
#include "check/threads.h"
#include "check/watchdog.h"
#include "check/work.h"
#include "support/attach.h"
#include "tomte_checker.h"

#include <stdio.h>
#include <unistd.h>

enum { MOST_MAPPINGS_SHOWN = 10 };

static const struct checker checker = {.adopt = guard_on_adopt,
                                       .failed = work_on_failed,
                                       .begin_work = work_on_begin,
                                       .end_work = work_on_end,
                                       .passing = work_on_passing,
                                       .asked_for_access = guard_on_asked_for_access,
                                       .giving_address = stale_on_giving_address,
                                       .mapped = work_on_mapped,
                                       .unmapped = work_on_unmapped,
                                       .attached = stale_on_attached,
                                       .target_allocated = frees_on_target_allocated,
                                       .target_freeing = frees_on_target_freeing,
                                       .allocated = frees_on_allocated,
                                       .naming_allocator = frees_on_naming_allocator,
                                       .freeing = frees_on_freeing};

// Called as a constructor, since omp_free need not start OMPT, and as OMPT starts, since another
// library's constructor may allocate before ours has run.
__attribute__((constructor)) static void watch_memory(void) {
  caller_prepare();
  if (!tomte_link_checker)
    tomte_link_checker = &checker;
}

void tool_initialize(ompt_function_lookup_t lookup) {
  watch_memory();
  watchdog_prepare();
  threads_attach(watchdog_start);
  activity_attach(lookup);
}

void tool_finalize(void) {}

// A program that is failing has had no chance to unmap, and its own status says more.
static void report_at_exit(int status, UNUSED void *argument) {
  remarks_print();
  stale_print();
  struct blocks left = blocks_list_mappings();
  if (left.count && status == EXIT_SUCCESS) {
    (void)fflush(NULL);
    finding_begin("%zu mapping%s left at exit", left.count, left.count == 1 ? " is" : "s are");
    for (size_t index = 0; index < left.count && index < MOST_MAPPINGS_SHOWN; index++)
      block_add_history(&left.items[index]);
    if (left.count > MOST_MAPPINGS_SHOWN)
      finding_add("and %zu more", left.count - MOST_MAPPINGS_SHOWN);
    finding_end();
  }
  free(left.items);
}

// A handler that is registered now runs after all destructors, any of which may unmap.
__attribute__((destructor)) static void wait_for_exit(void) { on_exit(report_at_exit, NULL); }
