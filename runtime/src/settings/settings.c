// Loads the settings, and reports on them.
#include "settings/settings.h"

#include "base/compiler.h"
#include "base/message.h"
#include "os/cpus.h"
#include "os/environment.h"
#include "os/keep_running.h"
#include "os/sandbox.h"
#include "os/signals.h"
#include "settings/places.h"
#include "settings/reading.h"
#include "settings/scan.h"
#include "settings/unused_variables.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static const char *cpu_count_origin;

static void count_cpus(void) {
  bool is_subset = places_choose_cpus();
  int in_mask = places_process_cpu_count();
  int quota = in_mask > 1 ? cpus_cgroup_quota("") : 1;
  int ranks = places_sharing_ranks();
  cpu_count_origin = ranks > 1         ? "share among the node's ranks"
                     : quota < in_mask ? "cgroup quota"
                     : is_subset       ? "hardware subset"
                                       : "affinity mask";
  settings.started_in_sandbox = sandbox_filters_system_calls();
  settings.cpu_count = MAX(MIN(quota, in_mask) / ranks, 1);
  for (int level = 0; level < settings.team_size_count && settings.team_sizes[level] == 0; level++)
    settings.team_sizes[level] = settings.cpu_count;
  settings.initial_icvs.team_size = settings.team_sizes[0];
}

static void create_places(void) {
  places_create();
  place_list_clear(&settings.places.listed);
}

static void load(void) {
  KEEP_ERRNO;
  reading_from_environment();
  count_cpus();
  create_places();
  if (settings.display_version)
    fputs("Tomte " TOMTE_VERSION "\n", stderr);
  if (settings.display_environment != DISPLAY_NOTHING || settings.display_extensions)
    settings_display(settings.display_environment == DISPLAY_VERBOSE ||
                     settings.display_extensions);
}

void settings_load(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  static atomic_bool is_loaded;
  if (atomic_load_explicit(&is_loaded, memory_order_acquire))
    return;
  KEEP_RUNNING;
  // A query in a signal handler would wait for the load that it has interrupted.
  sigset_t signals;
  signals_block(&signals);
  pthread_once(&once, load);
  atomic_store_explicit(&is_loaded, true, memory_order_release);
  signals_restore(&signals);
}

void settings_assign(const char *assignments) {
  settings_load();
  KEEP_ERRNO;
  struct hardware_subset subset = settings.subset;
  bool ignored_mask = settings.affinity.ignores_mask;
  settings.places.source = PLACES_NONE;
  settings.subset.is_set = false;
  while (!scan_end(assignments)) {
    size_t length = strcspn(assignments, "|\n");
    reading_from_assignment(assignments, length);
    assignments += length + (assignments[length] != '\0');
  }
  if (settings.subset.is_set || (settings.affinity.ignores_mask && !ignored_mask))
    message_warn(NULL, "kmp_set_defaults: the process's CPUs are already chosen; set KMP_HW_SUBSET "
                       "and norespect in the environment");
  settings.subset = subset;
  if (places_count() > 0 && settings.places.source != PLACES_NONE)
    message_warn(NULL, "kmp_set_defaults: the places are already fixed and stay as they are");
  create_places();
}

static void describe_origin(const struct variable *shown, char *origin, size_t size) {
  for (int index = VARIABLE_COUNT - 1; index >= 0; index--) {
    const struct variable *variable = &variables[index];
    bool sets_it =
        variable == shown || (variable->overrides && strcmp(variable->overrides, shown->name) == 0);
    if (sets_it && reading_source(variable)) {
      snprintf(origin, size, "%s (%s)", variable->name, reading_source(variable));
      return;
    }
  }
  snprintf(origin, size, "%s", shown->form == &form_team_sizes ? cpu_count_origin : "default");
}

struct text {
  char *characters; // for the user to free
  size_t length;
  FILE *out;
};

static void begin_text(struct text *text) {
  text->out = open_memstream(&text->characters, &text->length);
  if (!text->out)
    message_fatal(NULL, "out of memory for the report of the settings");
}

static void end_text(struct text *text) {
  if (fclose(text->out) != 0)
    message_fatal(NULL, "out of memory for the report of the settings");
}

// Does without settings_load, which may be the caller.
void settings_list(setting_visitor *visit, void *argument) {
  for (const struct variable *variable = variables; variable < variables + VARIABLE_COUNT;
       variable++) {
    if (variable->overrides || !variable->form->show)
      continue;
    struct text value;
    begin_text(&value);
    variable->form->show(value.out, (char *)&settings + variable->offset);
    end_text(&value);
    char origin[80];
    describe_origin(variable, origin, sizeof origin);
    visit(variable->name, value.characters, origin, argument);
    free(value.characters);
  }
}

static void display_any(const char *name, const char *value, UNUSED const char *origin, void *out) {
  fprintf(out, "  [host] %s='%s'\n", name, value);
}

static void display_standard(const char *name, const char *value, const char *origin, void *out) {
  if (strncmp(name, "OMP_", strlen("OMP_")) == 0)
    display_any(name, value, origin, out);
}

static void display_unused(FILE *out) {
  for (char **entry = environ; entry && *entry; entry++) {
    const char *reason = unused_variable_reason(*entry);
    if (reason)
      fprintf(out, "  %.*s has no effect: %s\n", (int)strcspn(*entry, "="), *entry, reason);
  }
}

// The report is put together first, since fprintf takes 8 KiB of stack for an unbuffered stream.
void settings_display(bool verbose) {
  KEEP_ERRNO;
  KEEP_RUNNING;
  struct text report;
  begin_text(&report);
  fputs("\nOPENMP DISPLAY ENVIRONMENT BEGIN\n  _OPENMP='202111'\n", report.out);
  if (verbose)
    fputs("  [host] TOMTE_VERSION='" TOMTE_VERSION "'\n", report.out);
  settings_list(verbose ? display_any : display_standard, report.out);
  if (verbose)
    display_unused(report.out);
  fputs("OPENMP DISPLAY ENVIRONMENT END\n", report.out);
  end_text(&report);
  fputs(report.characters, stderr);
  free(report.characters);
}
