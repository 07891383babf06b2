#include "settings/affinity_format.h"

#include <string.h>

enum { FIELD_HOST = AFFINITY_NUMBER_COUNT, FIELD_CPUS, FIELD_UNDEFINED };

static const struct {
  char letter;
  const char *name;
} fields[FIELD_UNDEFINED] = {
    [AFFINITY_TEAM_NUM] = {'t', "{team_num}"},
    [AFFINITY_NUM_TEAMS] = {'T', "{num_teams}"},
    [AFFINITY_LEVEL] = {'L', "{nesting_level}"},
    [AFFINITY_THREAD_NUM] = {'n', "{thread_num}"},
    [AFFINITY_NUM_THREADS] = {'N', "{num_threads}"},
    [AFFINITY_ANCESTOR_NUM] = {'a', "{ancestor_tnum}"},
    [AFFINITY_PROCESS_ID] = {'P', "{process_id}"},
    [AFFINITY_THREAD_ID] = {'i', "{native_thread_id}"},
    [FIELD_HOST] = {'H', "{host}"},
    [FIELD_CPUS] = {'A', "{thread_affinity}"},
};

static bool take(const char **format, char wanted) {
  bool found = **format == wanted;
  *format += found;
  return found;
}

static int take_width(const char **format) {
  int width = 0;
  for (; **format >= '0' && **format <= '9'; ++*format) {
    width = width * 10 + (**format - '0');
    if (width > MAX_FIELD_WIDTH)
      width = MAX_FIELD_WIDTH;
  }
  return width;
}

static int take_field(const char **format) {
  const char *start = *format;
  const char *last = *start == '{' ? strchrnul(start, '}') : start;
  *format = *last ? last + 1 : last;
  for (int field = 0; field < FIELD_UNDEFINED; field++)
    if (*start == fields[field].letter ||
        strncmp(start, fields[field].name, strlen(fields[field].name)) == 0)
      return field;
  return FIELD_UNDEFINED;
}

// What follows the percent sign is "[[0].][width]field".
static void expand_field(FILE *out, const char **format, const struct affinity_facts *facts) {
  bool zeros = take(format, '0');
  bool to_the_right = take(format, '.');
  int width = take_width(format);
  if (!to_the_right)
    width = -width;
  int field = take_field(format);
  if (field < AFFINITY_NUMBER_COUNT)
    fprintf(out, zeros ? "%0*d" : "%*d", width, facts->numbers[field]);
  else if (field == FIELD_UNDEFINED)
    fprintf(out, "%*s", width, "undefined");
  else
    fprintf(out, "%*s", width, field == FIELD_HOST ? facts->host : facts->cpus);
}

void affinity_format_expand(FILE *out, const char *format, const struct affinity_facts *facts) {
  while (*format) {
    if (take(&format, '%') && *format != '%')
      expand_field(out, &format, facts);
    else
      fputc(*format++, out);
  }
}
