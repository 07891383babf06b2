// The forms of single values.
#include "settings/forms.h"

#include "settings/scan.h"
#include "settings/settings.h"

#include <limits.h>
#include <string.h>

static bool read_keyword(const char *text, const struct keyword *keywords, int *field) {
  int value;
  if (!scan_keyword(&text, keywords, &value) || !scan_end(text))
    return false;
  *field = value;
  return true;
}

static const struct keyword booleans[] = {
    {"TRUE", 1}, {"FALSE", 0}, {"1", 1},      {"0", 0},       {"on", 1},      {"off", 0},
    {"yes", 1},  {"no", 0},    {".true.", 1}, {".false.", 0}, {"enabled", 1}, {"disabled", 0},
    {"t", 1},    {"f", 0},     {"y", 1},      {"n", 0},       {".t.", 1},     {".f.", 0},
    {0}};

static bool read_boolean(const char *text, void *field) {
  int value;
  if (!read_keyword(text, booleans, &value))
    return false;
  *(bool *)field = value;
  return true;
}

static void show_boolean(FILE *out, const void *field) {
  fputs(keyword_for(booleans, *(const bool *)field), out);
}

static void show_enabled(FILE *out, const void *field) {
  fputs(*(const bool *)field ? "ENABLED" : "DISABLED", out);
}

const struct form form_boolean = {read_boolean, show_boolean, .accepted = "true or false"};
const struct form form_enabled = {read_boolean, show_enabled, .accepted = "enabled or disabled"};

static bool read_reduction_method(const char *text, void *field) {
  static const struct keyword methods[] = {
      {"tree", true}, {"critical", false}, {"atomic", false}, {0}};
  int repeats;
  if (!read_keyword(text, methods, &repeats))
    return false;
  *(bool *)field = repeats;
  return true;
}

const struct form form_reduction_method = {read_reduction_method,
                                           .accepted = "tree, critical or atomic"};

static const struct keyword displays[] = {
    {"FALSE", DISPLAY_NOTHING}, {"TRUE", DISPLAY_STANDARD}, {"VERBOSE", DISPLAY_VERBOSE}, {0}};

static bool read_display(const char *text, void *field) {
  return read_keyword(text, displays, field) || read_keyword(text, booleans, field);
}

static void show_display(FILE *out, const void *field) {
  fputs(keyword_for(displays, *(const int *)field), out);
}

const struct form form_display = {read_display, show_display, .accepted = "true, false or verbose"};

static const struct keyword offload_policies[] = {{"DEFAULT", OFFLOAD_DEFAULT},
                                                  {"MANDATORY", OFFLOAD_MANDATORY},
                                                  {"DISABLED", OFFLOAD_DISABLED},
                                                  {0}};

static bool read_offload_policy(const char *text, void *field) {
  return read_keyword(text, offload_policies, field);
}

static void show_offload_policy(FILE *out, const void *field) {
  fputs(keyword_for(offload_policies, *(const int *)field), out);
}

const struct form form_offload_policy = {read_offload_policy, show_offload_policy,
                                         .accepted = "default, mandatory or disabled"};

static bool read_int(const char *text, int min, int max, int *field) {
  int value;
  if (!scan_int(&text, min, max, &value) || !scan_end(text))
    return false;
  *field = value;
  return true;
}

static void show_int(FILE *out, const void *field) { fprintf(out, "%d", *(const int *)field); }

static bool read_count(const char *text, void *field) { return read_int(text, 0, INT_MAX, field); }
static bool read_limit(const char *text, void *field) { return read_int(text, 1, INT_MAX, field); }

static bool read_shared_limit(const char *text, void *field) {
  int limit;
  if (!read_limit(text, &limit))
    return false;
  atomic_store_explicit((_Atomic int *)field, limit, memory_order_relaxed);
  return true;
}

static void show_shared_limit(FILE *out, const void *field) {
  fprintf(out, "%d", atomic_load_explicit((const _Atomic int *)field, memory_order_relaxed));
}

static const char positive[] = "a whole number from 1 to 2147483647";
const struct form form_count = {read_count, show_int,
                                .accepted = "a whole number from 0 to 2147483647"};
const struct form form_limit = {read_limit, show_int, .accepted = positive};
const struct form form_shared_limit = {read_shared_limit, show_shared_limit, .accepted = positive};

static bool read_helper_count(const char *text, void *field) {
  return read_int(text, 0, MAX_HELPERS, field);
}

static bool read_helper_switch(const char *text, void *field) {
  bool on;
  if (!read_boolean(text, &on))
    return false;
  if (!on)
    *(int *)field = 0;
  return true;
}

static bool read_host_devices(const char *text, void *field) {
  return read_int(text, 0, MAX_HOST_DEVICES, field);
}

_Static_assert(MAX_HELPERS == 256 && MAX_HOST_DEVICES == 16, "named in the messages below");
const struct form form_helper_count = {read_helper_count, show_int,
                                       .accepted = "a whole number from 0 to 256"};
const struct form form_helper_switch = {read_helper_switch, .accepted = "true or false"};
const struct form form_host_devices = {read_host_devices, show_int,
                                       .accepted = "a whole number from 0 to 16"};

static bool read_device(const char *text, void *field) {
  static const struct keyword names[] = {{"initial", -1}, {"invalid", -2}, {0}};
  return read_keyword(text, names, field) || read_int(text, -1, INT_MAX, field);
}

const struct form form_device = {read_device, show_int,
                                 .accepted = "a device number, initial or invalid"};

static bool read_flags(const char *text, void *field) {
  int64_t flags;
  if (!scan_int64(&text, -1, UINT32_MAX, &flags) || !scan_end(text))
    return false;
  *(uint32_t *)field = (uint32_t)flags;
  return true;
}

const struct form form_flags = {read_flags, show_int,
                                .accepted = "a mask of 32 bits, or -1 for all"};

static bool read_bytes(const char *text, void *field) {
  int64_t bytes;
  if (!scan_bytes(&text, 1, &bytes) || !scan_end(text))
    return false;
  *(size_t *)field = bytes;
  return true;
}

static void show_bytes(FILE *out, const void *field) {
  size_t amount = *(const size_t *)field;
  const char *unit = "BKMG";
  for (; amount > 0 && amount % 1024 == 0 && unit[1]; unit++)
    amount /= 1024;
  fprintf(out, "%zu%c", amount, *unit);
}

static bool read_stack_size(const char *text, int64_t default_unit, size_t *field) {
  int64_t bytes;
  if (!scan_bytes(&text, default_unit, &bytes) || !scan_end(text) || bytes == 0 ||
      (size_t)bytes > MAX_STACK_BYTES)
    return false;
  *field = settings_usable_stack(bytes);
  return true;
}

static bool read_stack_kibibytes(const char *text, void *field) {
  return read_stack_size(text, 1024, field);
}
static bool read_stack_bytes(const char *text, void *field) {
  return read_stack_size(text, 1, field);
}

static void show_stack_size(FILE *out, const void *field) {
  size_t bytes = settings_stack_or_default(*(const size_t *)field);
  show_bytes(out, &bytes);
}

static const char stack_sizes[] = "a size up to 1T, such as 512K, 16M or 1G";
const struct form form_bytes = {read_bytes, show_bytes,
                                .accepted = "a size such as 4096, 64K or 16M"};
const struct form form_stack_kibibytes = {read_stack_kibibytes, show_stack_size,
                                          .accepted = stack_sizes};
const struct form form_stack_bytes = {read_stack_bytes, .accepted = stack_sizes};

static bool read_text(const char *text, void *field) {
  *(const char **)field = text;
  return true;
}

static bool read_affinity_format(const char *text, void *field) {
  return strlen(text) <= MAX_AFFINITY_FORMAT && read_text(text, field);
}

static void show_text(FILE *out, const void *field) { fputs(*(const char *const *)field, out); }

_Static_assert(MAX_AFFINITY_FORMAT == 4095, "named in the message below");
const struct form form_text = {read_text, show_text, .accepted = "any text", .keeps_text = true};
const struct form form_affinity_format = {read_affinity_format, show_text,
                                          .accepted = "at most 4095 characters", .verbatim = true,
                                          .keeps_text = true};

static bool read_reserve(const char *text, void *field) {
  struct thread_reserve reserve = {.structured = 1};
  if (!scan_int(&text, 0, INT_MAX, &reserve.structured))
    do {
      int *count = scan_word(&text, "structured")   ? &reserve.structured
                   : scan_word(&text, "free_agent") ? &reserve.free_agents
                                                    : NULL;
      if (!count)
        return false;
      *count = RESERVE_ALL;
      if (scan_symbol(&text, '(') &&
          !(scan_int(&text, 0, INT_MAX, count) && scan_symbol(&text, ')')))
        return false;
    } while (scan_symbol(&text, ','));
  if (!scan_end(text))
    return false;
  *(struct thread_reserve *)field = reserve;
  return true;
}

static void show_reserve(FILE *out, const void *field) {
  const struct thread_reserve *reserve = field;
  fprintf(out, "structured(%d),free_agent(%d)", reserve->structured, reserve->free_agents);
}

const struct form form_reserve = {
    read_reserve, show_reserve,
    .accepted = "a count, structured, free_agent, or counts such as structured(4),free_agent(2)"};
