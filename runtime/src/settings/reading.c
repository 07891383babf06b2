#include "settings/reading.h"

#include "base/message.h"
#include "os/environment.h"
#include "settings/scan.h"
#include "settings/unused_variables.h"

#include <string.h>
#include <sys/auxv.h>

static const char *sources[VARIABLE_COUNT];

const char *reading_source(const struct variable *variable) {
  return sources[variable - variables];
}

static void read_variable(int index, const char *name, const char *value, size_t length,
                          const char *source) {
  const struct variable *variable = &variables[index];
  if (variable_read(variable, name, value, length, &settings))
    sources[index] = source;
  if (variable->offset == offsetof(struct settings, warnings))
    message_enable_warnings(settings.warnings);
}

// What follows `prefix`, or NULL.
static const char *after(const char *text, const char *prefix) {
  for (; *prefix; text++, prefix++)
    if (*text != *prefix)
      return NULL;
  return text;
}

static bool may_concern_openmp(const char *entry) {
  return after(entry, "OMP_") || after(entry, "KMP_") || after(entry, "GOMP_") ||
         after(entry, "LIBOMP") || after(entry, "TOMTE_") || after(entry, "TCM_") ||
         after(entry, "OMPX_");
}

// By variable: what follows its name in the environment, "=value" or else "_ALL=value".
typedef const char *endings[VARIABLE_COUNT];

// False if the entry is of no variable in the table. The first of equals counts, as for getenv.
static bool note_entry(endings found, const char *entry) {
  for (int index = 0; index < VARIABLE_COUNT; index++) {
    const char *ending = after(entry, variables[index].name);
    if (ending && (*ending == '=' || (after(ending, "_ALL=") && after(entry, "OMP_")))) {
      if (!found[index] || (*ending == '=' && *found[index] != '='))
        found[index] = ending;
      return true;
    }
  }
  return false;
}

// Several variables set the stack size and the thread limit, and libomp and libgomp disagree on
// which wins. To suit the programs of both, the largest stack and the tightest limit win here.
static void read_from_ending(int index, const char *ending) {
  size_t stack_bytes = settings.stack_bytes;
  int thread_limit = settings.initial_icvs.thread_limit;

  char name[64];
  stpcpy(stpcpy(name, variables[index].name), *ending == '=' ? "" : "_ALL");
  const char *value = strchr(ending, '=') + 1;
  read_variable(index, name, value, strlen(value), "environment");

  if (settings.stack_bytes < stack_bytes || settings.initial_icvs.thread_limit > thread_limit) {
    settings.stack_bytes = stack_bytes;
    settings.initial_icvs.thread_limit = thread_limit;
    sources[index] = NULL;
  }
}

static bool is_set(const char *name) {
  for (int index = 0; index < VARIABLE_COUNT; index++)
    if (sources[index] && strcmp(variables[index].name, name) == 0)
      return true;
  return false;
}

static void warn_if_overridden(const char *loser, const char *winner) {
  if (is_set(loser) && is_set(winner))
    message_warn_always(NULL, "ignoring %s, since %s is set", loser, winner);
}

static void warn_of_lost_placements(void) {
  if (settings.affinity.is_quiet)
    return;
  if (settings.affinity.has_type) {
    warn_if_overridden("GOMP_CPU_AFFINITY", "KMP_AFFINITY");
    warn_if_overridden("OMP_PLACES", "KMP_AFFINITY");
    warn_if_overridden("OMP_PROC_BIND", "KMP_AFFINITY");
  } else {
    warn_if_overridden("GOMP_CPU_AFFINITY", "OMP_PLACES");
  }
  warn_if_overridden("KMP_PLACE_THREADS", "KMP_HW_SUBSET");
}

// Every process pays for this as it starts, so it goes through the environment once. It takes a
// second look only at an environment with other OpenMP variables, when KMP_WARNINGS is known.
void reading_from_environment(void) {
  endings found = {0};
  bool has_others = false;
  for (char **entry = environ; entry && *entry; entry++)
    if (may_concern_openmp(*entry) && !note_entry(found, *entry))
      has_others = true;

  for (int index = 0; index < VARIABLE_COUNT; index++)
    if (found[index] && !(variables[index].privileged && getauxval(AT_SECURE)))
      read_from_ending(index, found[index]);
  warn_of_lost_placements();

  for (char **entry = environ; has_others && *entry; entry++)
    if (may_concern_openmp(*entry))
      unused_variable_check(*entry, strlen(*entry));
}

void reading_from_assignment(const char *assignment, size_t length) {
  const char *end = assignment + length;
  for (int index = 0; index < VARIABLE_COUNT; index++) {
    const char *value = assignment;
    if (scan_word(&value, variables[index].name) && scan_symbol(&value, '=') && value <= end) {
      read_variable(index, variables[index].name, value, end - value, "kmp_set_defaults");
      return;
    }
  }
  if (!unused_variable_check(assignment, length))
    message_warn_always(NULL, "kmp_set_defaults: ignoring \"%.*s\": expected a known NAME=value",
                        (int)length, assignment);
}
