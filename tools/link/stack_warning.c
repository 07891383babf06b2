#include "link/stack_warning.h"

#include "link/ptx.h"

struct note {
  struct ptx_token routine, callee; // the second only for a call
  const struct note *seen_from;     // the latest call whose arguments were followed to here
};

struct notes {
  struct note *items;
  size_t count, capacity;
};

static struct ptx_token read_symbol(const char **unread) {
  struct ptx_token symbol = {*unread, strcspn(*unread, "$")};
  *unread += symbol.length + (symbol.text[symbol.length] == '$');
  return symbol;
}

static struct notes read_notes(const char *ptx, const char *kind) {
  struct notes notes = {0};
  while ((ptx = strstr(ptx, kind))) {
    ptx += strlen(kind);
    struct note *note = APPEND(&notes);
    *note = (struct note){.routine = read_symbol(&ptx)};
    note->callee = read_symbol(&ptx);
  }
  return notes;
}

// flang names a kernel "__omp_offloading_..._lLINE", a module's routine "_QMmodulePname", and an
// external routine "name_".
static char *describe(struct ptx_token symbol) {
  char *name = new_text("%.*s", SHOW(symbol));
  if (after_prefix(name, "__omp_offloading_"))
    return new_text("the target region at line %s", strrchr(name, '_') + strlen("_l"));
  if (after_prefix(name, "_Q") && strrchr(name, 'P'))
    return strrchr(name, 'P') + 1;
  if (name[symbol.length - 1] == '_')
    name[symbol.length - 1] = '\0';
  return name;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the program's own calls
static void follow(const struct note *origin, struct ptx_token routine, const struct notes *regions,
                   const struct notes *calls) {
  FOR_EACH(region, regions) {
    if (region->seen_from == origin || !ptx_match(region->routine, routine))
      continue;
    region->seen_from = origin;
    say("warning: a parallel region in %s will have one thread if it is reached from %s, which "
        "keeps the arguments on its stack; put both in one file",
        describe(routine), describe(origin->routine));
  }
  FOR_EACH(call, calls) {
    if (call->seen_from == origin || !ptx_match(call->routine, routine))
      continue;
    call->seen_from = origin;
    follow(origin, call->callee, regions, calls);
  }
}

// Each is declared on a line of its own.
static void blank_out_notes(char *ptx) {
  for (char *note = ptx; (note = strstr(note, NOTE_PREFIX));) {
    char *end = strchrnul(note, '\n');
    while (note > ptx && note[-1] != '\n')
      note--;
    memset(note, ' ', end - note);
  }
}

void stack_warning_print(const struct assembly *assembly) {
  char *ptx = file_read(assembly->ptx).bytes;
  if (!strstr(ptx, NOTE_PREFIX))
    return;
  struct notes regions = read_notes(ptx, NOTE_HAS_REGION);
  struct notes calls = read_notes(ptx, NOTE_PASSES_ON);
  struct notes origins = read_notes(ptx, NOTE_PASSES_STACK);
  // A routine's notes are adjacent, and its first stands for all, so that no warning is repeated.
  const struct note *first = origins.items;
  FOR_EACH(origin, &origins) {
    first = ptx_match(first->routine, origin->routine) ? first : origin;
    follow(first, origin->callee, &regions, &calls);
  }
  blank_out_notes(ptx);
  assembly_replace_ptx(assembly, ptx);
}
