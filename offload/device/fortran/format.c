#include "fortran/format.h"

enum { UNLIMITED = UINT16_MAX };

// Blanks and case do not count, except in strings.
static char peek(struct format *format) {
  while (format->position < format->length && format->text[format->position] == ' ')
    format->position++;
  char next = format->position < format->length ? format->text[format->position] : '\0';
  return next >= 'a' && next <= 'z' ? (char)(next - 'a' + 'A') : next;
}

static NOINLINE bool accept(struct format *format, char wanted) {
  bool is_there = peek(format) == wanted;
  format->position += is_there;
  return is_there;
}

static NOINLINE int read_number(struct format *format) {
  int number = ABSENT;
  for (char next; (next = peek(format)) >= '0' && next <= '9'; format->position++)
    number = MIN(MAX(number, 0) * 10 + (next - '0'), (int)INT16_MAX);
  return number;
}

// A doubled quote stands for one.
static void put_string(struct format *format, struct line *line, char quote) {
  while (format->position < format->length) {
    char next = format->text[format->position++];
    if (next == quote && format->text[format->position] != quote)
      return;
    format->position += next == quote;
    line_put(line, next);
  }
}

static void read_data_edit(struct format *format, char letter) {
  format->edit.letter = letter == 'E' && accept(format, 'S') ? 'S' : letter;
  format->edit.width = (int16_t)read_number(format);
  format->edit.digits = (int16_t)(accept(format, '.') ? read_number(format) : ABSENT);
  format->edit.exponent_digits = (int8_t)(accept(format, 'E') ? read_number(format) : ABSENT);
}

enum step { STEP_CONTROL, STEP_DATA, STEP_COLON, STEP_END, STEP_UNKNOWN };

static enum step open_group(struct format *format, int start, int repeats) {
  if (format->depth == MOST_NESTED_GROUPS)
    return STEP_UNKNOWN;
  if (format->depth <= 1)
    format->restart = format->depth ? start : format->position;
  format->groups[format->depth].start = format->position;
  format->groups[format->depth++].repeats = repeats;
  return STEP_CONTROL;
}

static enum step close_group(struct format *format) {
  if (format->depth <= 1)
    return STEP_END;
  uint16_t *repeats = &format->groups[format->depth - 1].repeats;
  *repeats -= *repeats != UNLIMITED;
  if (*repeats)
    format->position = format->groups[format->depth - 1].start;
  else
    format->depth--;
  return STEP_CONTROL;
}

// What has been written cannot be taken back, so there is no moving to the left.
static enum step tab(struct format *format, struct line *line) {
  bool is_relative = accept(format, 'R');
  int number = read_number(format);
  line->blanks = is_relative ? line->blanks + number : number - 1 - line->column;
  return number == ABSENT || line->blanks < 0 ? STEP_UNKNOWN : STEP_CONTROL;
}

static enum step take_step(struct format *format, struct line *line) {
  int start = format->position;
  bool is_negative = accept(format, '-');
  int number = accept(format, '*') ? UNLIMITED : read_number(format);
  int count = number == ABSENT ? 1 : number;
  char letter = peek(format);
  format->position++;
  switch (letter) {
  case '(':
    return open_group(format, start, count);
  case ')':
    return close_group(format);
  case ':':
    return STEP_COLON;
  case ',':
    return STEP_CONTROL;
  case '\'':
  case '"':
    put_string(format, line, letter);
    return STEP_CONTROL;
  case '/':
    while (count--)
      line_end(line);
    return STEP_CONTROL;
  case 'X':
    line->blanks += count;
    return STEP_CONTROL;
  case 'T':
    return tab(format, line);
  case 'P':
    format->edit.scale = (int8_t)(is_negative ? -count : count);
    return STEP_CONTROL;
  case 'S':
    format->edit.shows_plus = !accept(format, 'S') && accept(format, 'P');
    return STEP_CONTROL;
  case 'A':
  case 'B':
  case 'D':
  case 'E':
  case 'F':
  case 'G':
  case 'I':
  case 'L':
  case 'O':
  case 'Z':
    read_data_edit(format, letter);
    format->repeats = count;
    return letter == 'A' || format->edit.width != ABSENT ? STEP_DATA : STEP_UNKNOWN;
  default:
    return STEP_UNKNOWN;
  }
}

// Returns the first step that is not a plain control edit descriptor.
static NOINLINE enum step take_steps(struct format *format, struct line *line) {
  enum step step;
  do
    step = take_step(format, line);
  while (step == STEP_CONTROL);
  if (step == STEP_UNKNOWN)
    fail_with_text("a format in a target region has an edit descriptor that Tomte lacks");
  return step;
}

struct edit format_next(struct format *format, struct line *line) {
  for (bool has_restarted = false; !format->repeats;) {
    if (take_steps(format, line) != STEP_END)
      continue;
    if (has_restarted)
      fail_with_text("a format in a target region has no edit descriptor for its items");
    has_restarted = true;
    line_end(line);
    format->position = format->restart;
  }
  format->repeats--;
  return format->edit;
}

void format_finish(struct format *format, struct line *line) {
  if (!format->repeats)
    take_steps(format, line);
}
