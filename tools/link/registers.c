#include "link/registers.h"

#include "cuda/records.h"
#include "link/kernels.h"
#include "link/ptx.h"
#include "link/wide.h"

enum {
  WARP = 32,
  // Since sm_50, a multiprocessor has four parts with this many registers for each lane, and gives
  // them out in units.
  PARTS = 4,
  REGISTERS_IN_PART = 512,
  UNIT = 8,
  FEW_ENOUGH = 64, // half of an H100's threads fit
  // On an H100, XSBench gains 14% from 72 registers to these, and no more below.
  FEWEST_ASKED_FOR = 56,
  MOST_TEAMS_MORE = 2,
  MOST_TEAMS = 16, // that every GPU allows on a multiprocessor
};

bool registers_are_many(struct contents cubin) {
  enum { REGISTER_COUNT = 0x2f };
  struct elf_image elf;
  return elf_open(&elf, cubin.bytes, cubin.size) &&
         records_largest(&elf, SECTION_INFO, REGISTER_COUNT) > FEW_ENOUGH;
}

struct usage {
  unsigned long registers, spilled_bytes;
};

// The report has "Compiling entry function 'NAME' ..., N bytes spill stores, ... Used N registers".
static struct usage usage_in(const char *report, const struct function *kernel) {
  const char *entry =
      report ? strstr(report, new_text("function '%.*s'", SHOW(kernel->name))) : NULL;
  const char *spills = entry ? strstr(entry, "stack frame, ") : NULL;
  const char *used = entry ? strstr(entry, "Used ") : NULL;
  if (!spills || !used)
    return (struct usage){0};
  return (struct usage){strtoul(used + strlen("Used "), NULL, 10),
                        strtoul(spills + strlen("stack frame, "), NULL, 10)};
}

static unsigned long resident_teams(unsigned long registers, unsigned long threads) {
  unsigned long warps = REGISTERS_IN_PART / ((registers + UNIT - 1) / UNIT * UNIT) * PARTS;
  return warps / ((threads + WARP - 1) / WARP);
}

// So many more teams than fit now, or 0 if that is not worth asking for.
static unsigned long teams_to_ask_for(const struct function *kernel, struct usage usage,
                                      unsigned more) {
  // Those frames leave little of the cache for spills.
  if (ptx_find(kernel->body, SHARED_FRAMES).length)
    return 0;
  if (!kernel->max_threads.length || kernel->has_register_limit || kernel->least_teams.length ||
      usage.spilled_bytes || usage.registers <= FEW_ENOUGH)
    return 0;
  unsigned long threads = strtoul(kernel->max_threads.text, NULL, 10);
  unsigned long teams = resident_teams(usage.registers, threads) + more;
  return teams <= resident_teams(FEWEST_ASKED_FOR, threads) && teams <= MOST_TEAMS ? teams : 0;
}

// A loop invariant is spilled by one store, so spilling only invariants takes about as many bytes
// as the registers that were saved. More means that a loop's own variables are spilled. Less means
// that ptxas keeps fewer loads in flight, which made a tiled matrix product up to four times
// slower. Each copy of the kernel's code may have those stores.
static bool spills_only_constants(const struct function *kernel, struct usage before,
                                  struct usage after) {
  unsigned long copies = ptx_find(kernel->body, UNALIGNED_LABEL).length ? 2 : 1;
  unsigned long taken = (before.registers - after.registers) * sizeof(uint32_t);
  return after.registers && after.registers < before.registers &&
         after.spilled_bytes >= taken - taken / 4 &&
         after.spilled_bytes <= copies * (taken + taken / 4);
}

// With a report on a trial, only the limits that have paid in it. NULL if there are none.
static char *with_limits(const char *ptx, const char *report, unsigned more, const char *trial) {
  struct module *module = ptx_read(ptx);
  FOR_EACH(function, &module->functions) {
    if (!(*function)->is_kernel)
      continue;
    struct usage usage = usage_in(report, *function);
    unsigned long teams = teams_to_ask_for(*function, usage, more);
    if (teams && (!trial || spills_only_constants(*function, usage, usage_in(trial, *function))))
      ptx_insert_before(module, (*function)->body, new_text(".minnctapersm %lu\n", teams));
  }
  return module->edits.count ? ptx_edited_text(module) : NULL;
}

// A kernel keeps the first limit that pays.
char *registers_limit(char *ptxas, const struct assembly *assembly, const char *ptx) {
  const char *report = assembly_report(ptxas, assembly, ptx);
  char *best = NULL;
  for (unsigned more = 1; more <= MOST_TEAMS_MORE; more++) {
    const char *limited = with_limits(best ?: ptx, report, more, NULL);
    const char *trial = limited ? assembly_report(ptxas, assembly, limited) : NULL;
    best = (trial ? with_limits(best ?: ptx, report, more, trial) : NULL) ?: best;
  }
  return best;
}
