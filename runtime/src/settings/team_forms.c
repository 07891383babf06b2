// The forms of the settings for teams, loops and waiting.
#include "settings/forms.h"

#include "os/clock.h"
#include "settings/scan.h"
#include "settings/settings.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

// A list asks for nesting. OMP_NESTED and OMP_MAX_ACTIVE_LEVELS are read later, and may refuse.
static void allow_nesting(struct settings *into, int list_length) {
  if (list_length > 1)
    into->initial_icvs.max_active_levels = MAX_ACTIVE_LEVELS;
}

// As in libomp, a size that is left out is that of the level above, or else stays as it was.
static bool read_team_sizes(const char *text, void *field) {
  struct settings *into = field;
  int32_t sizes[MAX_ACTIVE_LEVELS];
  int count = 0;
  int size = into->initial_icvs.team_size;
  bool has_number = false;
  do {
    if (count == MAX_ACTIVE_LEVELS)
      return false;
    has_number |= scan_int(&text, 1, MAX_TEAM_SIZE, &size);
    sizes[count++] = size;
  } while (scan_symbol(&text, ',') && !scan_end(text));
  if (!has_number || !scan_end(text))
    return false;

  memcpy(into->team_sizes, sizes, count * sizeof *sizes);
  into->team_size_count = count;
  into->initial_icvs.team_size = sizes[0];
  allow_nesting(into, count);
  return true;
}

static void show_team_sizes(FILE *out, const void *field) {
  const struct settings *from = field;
  for (int level = 0; level < from->team_size_count; level++)
    fprintf(out, "%s%d", level ? "," : "", from->team_sizes[level]);
}

_Static_assert(MAX_TEAM_SIZE == 32768 && MAX_ACTIVE_LEVELS == 255, "named in the message below");
const struct form form_team_sizes = {
    read_team_sizes, show_team_sizes,
    .accepted = "a whole number from 1 to 32768, or up to 255 of them with commas between"};

static const struct keyword policies[] = {{"FALSE", BIND_FALSE},
                                          {"TRUE", BIND_TRUE},
                                          {"PRIMARY", BIND_PRIMARY},
                                          {"master", BIND_PRIMARY},
                                          {"CLOSE", BIND_CLOSE},
                                          {"SPREAD", BIND_SPREAD},
                                          {0}};

static bool read_proc_bind(const char *text, void *field) {
  struct settings *into = field;
  bool on;
  if (form_boolean.read(text, &on)) {
    settings_set_binding(into, on ? BIND_TRUE : BIND_FALSE);
    return true;
  }

  uint8_t binds[MAX_ACTIVE_LEVELS];
  int count = 0;
  do {
    int policy;
    if (count == MAX_ACTIVE_LEVELS || !scan_keyword(&text, policies, &policy) ||
        policy < BIND_PRIMARY)
      return false;
    binds[count++] = policy;
  } while (scan_symbol(&text, ','));
  if (!scan_end(text))
    return false;

  memcpy(into->proc_binds, binds, count);
  into->proc_bind_count = count;
  into->initial_icvs.proc_bind = binds[0];
  allow_nesting(into, count);
  return true;
}

static void show_proc_bind(FILE *out, const void *field) {
  const struct settings *from = field;
  for (int level = 0; level < from->proc_bind_count; level++)
    fprintf(out, "%s%s", level ? "," : "", keyword_for(policies, from->proc_binds[level]));
}

const struct form form_proc_bind = {read_proc_bind, show_proc_bind,
                                    .accepted =
                                        "true, false, or a list of primary, close and spread"};

static bool read_league_bind(const char *text, void *field) {
  int policy;
  if (!scan_keyword(&text, policies, &policy) || policy == BIND_FALSE || !scan_end(text))
    return false;
  ((struct settings *)field)->league_bind = policy == BIND_TRUE ? BIND_SPREAD : policy;
  return true;
}

static void show_league_bind(FILE *out, const void *field) {
  fputs(keyword_for(policies, ((const struct settings *)field)->league_bind), out);
}

const struct form form_league_bind = {read_league_bind, show_league_bind,
                                      .accepted = "primary, close or spread"};

static bool read_nested(const char *text, void *field) {
  bool nested;
  if (!form_boolean.read(text, &nested))
    return false;
  ((struct settings *)field)->initial_icvs.max_active_levels = nested ? MAX_ACTIVE_LEVELS : 1;
  return true;
}

static void show_nested(FILE *out, const void *field) {
  bool nested = ((const struct settings *)field)->initial_icvs.max_active_levels > 1;
  form_boolean.show(out, &nested);
}

static bool read_active_levels(const char *text, void *field) {
  int levels;
  if (!form_count.read(text, &levels))
    return false;
  ((struct settings *)field)->initial_icvs.max_active_levels =
      levels < MAX_ACTIVE_LEVELS ? levels : MAX_ACTIVE_LEVELS;
  return true;
}

static void show_active_levels(FILE *out, const void *field) {
  fprintf(out, "%d", ((const struct settings *)field)->initial_icvs.max_active_levels);
}

const struct form form_nested = {read_nested, show_nested, .accepted = "true or false"};
const struct form form_active_levels = {read_active_levels, show_active_levels,
                                        .accepted = "a whole number, 0 or more"};

static const struct keyword schedules[] = {{"STATIC", SCHEDULE_STATIC},
                                           {"DYNAMIC", SCHEDULE_DYNAMIC},
                                           {"GUIDED", SCHEDULE_GUIDED},
                                           {"AUTO", SCHEDULE_AUTO},
                                           {"static_steal", SCHEDULE_DYNAMIC},
                                           {"trapezoidal", SCHEDULE_GUIDED},
                                           {0}};

static bool read_schedule(const char *text, void *field) {
  static const struct keyword modifiers[] = {{"monotonic", true}, {"nonmonotonic", false}, {0}};
  int monotonic = false;
  int kind;
  int chunk = 0;
  if (scan_keyword(&text, modifiers, &monotonic) && !scan_symbol(&text, ':'))
    return false;
  if (!scan_keyword(&text, schedules, &kind) ||
      (scan_symbol(&text, ',') && !scan_int(&text, 0, INT_MAX, &chunk)) || !scan_end(text))
    return false;

  struct icvs *icvs = &((struct settings *)field)->initial_icvs;
  icvs->schedule_is_chosen = true;
  icvs->schedule_kind = kind;
  icvs->schedule_monotonic = monotonic;
  icvs->schedule_chunk = kind == SCHEDULE_AUTO ? 0 : chunk;
  return true;
}

static void show_schedule(FILE *out, const void *field) {
  const struct icvs *icvs = &((const struct settings *)field)->initial_icvs;
  fprintf(out, "%s%s", icvs->schedule_monotonic ? "MONOTONIC:" : "",
          keyword_for(schedules, icvs->schedule_kind));
  if (icvs->schedule_chunk)
    fprintf(out, ",%d", icvs->schedule_chunk);
}

const struct form form_schedule = {
    read_schedule, show_schedule,
    .accepted = "[monotonic:|nonmonotonic:]static|dynamic|guided|auto[,chunk]"};

static int64_t spin_of(const struct settings *from) {
  return atomic_load_explicit(&from->spin_nanoseconds, memory_order_relaxed);
}

static bool read_wait_policy(const char *text, void *field) {
  bool active = scan_word(&text, "active");
  if ((!active && !scan_word(&text, "passive")) || !scan_end(text))
    return false;
  settings_set_spin(field, active ? INT64_MAX : 0);
  return true;
}

static void show_wait_policy(FILE *out, const void *field) {
  fputs(spin_of(field) == INT64_MAX ? "ACTIVE" : "PASSIVE", out);
}

struct spin_unit {
  const char *word;
  int64_t nanoseconds;
};

// `unit` is a list. Its last has a null word, and applies if no other is given.
static bool read_spin(const char *text, const struct spin_unit *unit, struct settings *into) {
  int64_t count = INT64_MAX;
  if (!scan_word(&text, "infinite") && !scan_word(&text, "infinity")) {
    if (!scan_int64(&text, 0, INT64_MAX, &count))
      return false;
    while (unit->word && !scan_word(&text, unit->word))
      unit++;
  }
  if (!scan_end(text))
    return false;
  settings_set_spin(into,
                    count > INT64_MAX / unit->nanoseconds ? INT64_MAX : count * unit->nanoseconds);
  return true;
}

static bool read_spin_count(const char *text, void *field) {
  // libgomp's own defaults reckon with 100,000 spins in a millisecond.
  static const struct spin_unit units[] = {{"k", 10 * MICROSECOND},
                                           {"m", 10 * MILLISECOND},
                                           {"g", 10LL * SECOND},
                                           {"t", 10000LL * SECOND},
                                           {NULL, 10}};
  return read_spin(text, units, field);
}

static bool read_block_time(const char *text, void *field) {
  static const struct spin_unit units[] = {
      {"us", MICROSECOND},    {"ms", MILLISECOND},     {"s", SECOND},      {"m", 60LL * SECOND},
      {"h", 3600LL * SECOND}, {"d", 86400LL * SECOND}, {NULL, MILLISECOND}};
  return read_spin(text, units, field);
}

static void show_block_time(FILE *out, const void *field) {
  int64_t nanoseconds = spin_of(field);
  if (nanoseconds == INT64_MAX)
    fputs("infinite", out);
  else
    fprintf(out, "%" PRId64 "us", nanoseconds / 1000);
}

const struct form form_wait_policy = {read_wait_policy, show_wait_policy,
                                      .accepted = "active or passive"};
const struct form form_spin_count = {read_spin_count,
                                     .accepted = "a count such as 1000 or 30k, or infinite"};
const struct form form_block_time = {read_block_time, show_block_time,
                                     .accepted = "a time such as 0, 200ms or 50us, or infinite"};

static bool read_library(const char *text, void *field) {
  static const struct keyword modes[] = {{"serial", LIBRARY_SERIAL},
                                         {"turnaround", LIBRARY_TURNAROUND},
                                         {"throughput", LIBRARY_THROUGHPUT},
                                         {0}};
  int mode;
  if (!scan_keyword(&text, modes, &mode) || !scan_end(text))
    return false;
  settings_set_library_mode(field, mode);
  return mode != LIBRARY_SERIAL || read_team_sizes("1", field);
}

const struct form form_library = {read_library, .accepted = "serial, turnaround or throughput"};
