// Reads the variables of variables.c into `settings`, and reports on them.
#include "settings/settings.h"

#include "base/message.h"
#include "os/cpus.h"
#include "settings/places.h"
#include "settings/scan.h"
#include "settings/variables.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

// By variable: the text last accepted, which settings may point into, and who gave it.
static struct {
  char *text;
  const char *source;
} accepted[VARIABLE_COUNT];

static const char *cpu_count_origin;

static bool is_standard(const char *name) { return strncmp(name, "OMP_", 4) == 0; }

static void read_variable(int index, const char *name, const char *value, size_t length,
                          const char *source) {
  const struct variable *variable = &variables[index];
  char *text = variable_read(variable, name, value, length, &settings);
  if (text) {
    free(accepted[index].text);
    accepted[index].text = text;
    accepted[index].source = source;
  }
  if (variable->offset == offsetof(struct settings, warnings))
    message_enable_warnings(settings.warnings);
}

static void read_from_environment(int index) {
  char *(*look_up)(const char *) = variables[index].privileged ? secure_getenv : getenv;
  const char *name = variables[index].name;
  const char *value = look_up(name);
  char name_for_all_devices[64];
  if (!value && is_standard(name)) {
    memcpy(stpcpy(name_for_all_devices, name), "_ALL", sizeof "_ALL");
    name = name_for_all_devices;
    value = look_up(name);
  }
  if (value)
    read_variable(index, name, value, strlen(value), "environment");
}

static void count_cpus(void) {
  places_note_process_mask();
  int in_mask = places_process_cpu_count();
  int quota = in_mask > 1 ? cpus_cgroup_quota("") : 1;
  int ranks = places_sharing_ranks();
  cpu_count_origin = ranks > 1         ? "share among the node's ranks"
                     : quota < in_mask ? "cgroup quota"
                                       : "affinity mask";
  settings.cpu_count = MAX(MIN(quota, in_mask) / ranks, 1);
  settings.initial_icvs.team_size = settings.team_sizes[0] = settings.cpu_count;
}

static void create_places(void) {
  places_create(&settings.places, settings.initial_icvs.proc_bind != BIND_FALSE);
  place_list_clear(&settings.places.listed);
}

static void load(void) {
  int callers_errno = errno;
  count_cpus();
  for (int index = 0; index < VARIABLE_COUNT; index++)
    read_from_environment(index);
  create_places();
  if (settings.display_environment != DISPLAY_NOTHING || settings.display_extensions)
    settings_display(settings.display_environment == DISPLAY_VERBOSE ||
                     settings.display_extensions);
  errno = callers_errno;
}

void settings_load(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load);
}

static void assign_one(const char *assignment, const char *end) {
  for (int index = 0; index < VARIABLE_COUNT; index++) {
    const char *value = assignment;
    if (scan_word(&value, variables[index].name) && scan_symbol(&value, '=') && value <= end) {
      read_variable(index, variables[index].name, value, end - value, "kmp_set_defaults");
      return;
    }
  }
  message_warn_always(NULL, "kmp_set_defaults: ignoring \"%.*s\": expected a known NAME=value",
                      (int)(end - assignment), assignment);
}

void settings_assign(const char *assignments) {
  settings_load();
  settings.places.source = PLACES_NONE;
  while (!scan_end(assignments)) {
    const char *end = assignments + strcspn(assignments, "|\n");
    assign_one(assignments, end);
    assignments = *end ? end + 1 : end;
  }
  if (places_count() > 0 && settings.places.source != PLACES_NONE)
    message_warn(NULL, "kmp_set_defaults: the places are already fixed and stay as they are");
  create_places();
}

static void describe_origin(const struct variable *shown, char *origin, size_t size) {
  for (int index = VARIABLE_COUNT - 1; index >= 0; index--) {
    const struct variable *variable = &variables[index];
    bool sets_it =
        variable == shown || (variable->overrides && strcmp(variable->overrides, shown->name) == 0);
    if (sets_it && accepted[index].text) {
      snprintf(origin, size, "%s (%s)", variable->name, accepted[index].source);
      return;
    }
  }
  snprintf(origin, size, "%s", shown->form == &form_team_sizes ? cpu_count_origin : "default");
}

// Does without settings_load, which may be the caller.
void settings_list(setting_visitor *visit, void *argument) {
  for (const struct variable *variable = variables; variable < variables + VARIABLE_COUNT;
       variable++) {
    if (variable->overrides || !variable->form->show)
      continue;
    char *value = NULL;
    size_t length;
    FILE *out = open_memstream(&value, &length);
    if (out)
      variable->form->show(out, (char *)&settings + variable->offset);
    if (!out || fclose(out) != 0)
      message_fatal(NULL, "out of memory for the value of %s", variable->name);
    char origin[80];
    describe_origin(variable, origin, sizeof origin);
    visit(variable->name, value, origin, argument);
    free(value);
  }
}

static void display_one(const char *name, const char *value, const char *origin, void *verbose) {
  (void)origin;
  if (is_standard(name) || *(bool *)verbose)
    fprintf(stderr, "  [host] %s='%s'\n", name, value);
}

void settings_display(bool verbose) {
  flockfile(stderr);
  fputs("\nOPENMP DISPLAY ENVIRONMENT BEGIN\n  _OPENMP='202111'\n", stderr);
  if (verbose)
    fputs("  [host] TOMTE_VERSION='" TOMTE_VERSION "'\n", stderr);
  settings_list(display_one, &verbose);
  fputs("OPENMP DISPLAY ENVIRONMENT END\n", stderr);
  funlockfile(stderr);
}
