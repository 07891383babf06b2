#include "output.h"

#include <limits.h>
#include <stdbool.h>
#include <string.h>
#include <wchar.h>

struct formatter {
  const struct device_output_record *record;
  FILE *stream;
  const char *next; // in the format
  uint32_t next_argument;
};

// One conversion. Its text always takes the width and the precision as arguments.
struct conversion {
  char text[sizeof "%-+ #0'*.*lld"];
  size_t length;
  int width, precision;
  int bits; // of an integer argument
};

static uint64_t take_argument(struct formatter *formatter) {
  const struct device_output_record *record = formatter->record;
  return formatter->next_argument < record->argument_count
             ? record->arguments[formatter->next_argument++]
             : 0;
}

// NULL unless a whole string lies there.
static const char *text_at(const struct device_output_record *record, uint64_t offset) {
  const char *bytes = (const char *)record;
  if (offset < sizeof *record || offset >= record->size)
    return NULL;
  return memchr(bytes + offset, '\0', record->size - offset) ? bytes + offset : NULL;
}

static bool take_if(struct formatter *formatter, char wanted) {
  bool found = *formatter->next == wanted;
  formatter->next += found;
  return found;
}

static int take_number(struct formatter *formatter) {
  if (take_if(formatter, '*'))
    return (int)take_argument(formatter);
  int number = 0;
  for (; *formatter->next >= '0' && *formatter->next <= '9'; formatter->next++)
    number = number >= INT_MAX / 10 ? INT_MAX : number * 10 + (*formatter->next - '0');
  return number;
}

static int take_integer_bits(struct formatter *formatter) {
  if (take_if(formatter, 'h'))
    return take_if(formatter, 'h') ? 8 : 16;
  size_t letters = strspn(formatter->next, "lLqjzt");
  formatter->next += letters;
  return letters ? 64 : 32;
}

// Reads from after the '%' up to the conversion's letter.
static struct conversion take_conversion(struct formatter *formatter) {
  struct conversion conversion = {.text = "%", .length = 1, .precision = -1};
  for (; *formatter->next && strchr("-+ #0'", *formatter->next); formatter->next++)
    if (!strchr(conversion.text, *formatter->next))
      conversion.text[conversion.length++] = *formatter->next;
  conversion.width = take_number(formatter);
  if (take_if(formatter, '.'))
    conversion.precision = take_number(formatter);
  conversion.bits = take_integer_bits(formatter);
  return conversion;
}

static const char *finish(struct conversion *conversion, const char *middle, char letter) {
  *stpcpy(conversion->text + conversion->length, middle) = letter;
  return conversion->text;
}

// False for a letter that printf does not know.
static bool print_conversion(struct formatter *formatter, struct conversion *conversion,
                             char letter) {
  FILE *stream = formatter->stream;
  uint64_t value = take_argument(formatter);
  int width = conversion->width;
  int precision = conversion->precision;
  int unused_bits = 64 - conversion->bits;
  if (strchr("di", letter)) {
    (void)fprintf(stream, finish(conversion, "*.*ll", letter), width, precision,
                  (long long)(value << unused_bits) >> unused_bits);
  } else if (strchr("ouxXbB", letter)) {
    (void)fprintf(stream, finish(conversion, "*.*ll", letter), width, precision,
                  (unsigned long long)(value << unused_bits >> unused_bits));
  } else if (strchr("aAeEfFgG", letter)) {
    double real;
    memcpy(&real, &value, sizeof real);
    (void)fprintf(stream, finish(conversion, "*.*", letter), width, precision, real);
  } else if (letter == 's') {
    const char *text = text_at(formatter->record, value);
    (void)fprintf(stream, finish(conversion, "*.*", letter), width, precision,
                  text ? text : "(null)");
  } else if (letter == 'c') {
    (void)fprintf(stream, finish(conversion, unused_bits ? "*" : "*l", letter), width,
                  (wint_t)value);
  } else if (letter == 'p') {
    (void)fprintf(stream, finish(conversion, "*", letter), width, (void *)value);
  } else {
    return letter == 'n';
  }
  return true;
}

void amdgpu_output_format(const struct device_output_record *record, FILE *stream) {
  uint64_t format_offset = sizeof *record + record->argument_count * sizeof(uint64_t);
  struct formatter formatter = {record, stream, text_at(record, format_offset), 0};
  while (formatter.next && *formatter.next) {
    const char *start = formatter.next;
    if (take_if(&formatter, '%')) {
      struct conversion conversion = take_conversion(&formatter);
      char letter = *formatter.next;
      formatter.next += letter != '\0';
      if (letter == '%')
        start = formatter.next - 1;
      else if (letter && print_conversion(&formatter, &conversion, letter))
        continue;
    } else {
      formatter.next = strchrnul(start, '%');
    }
    (void)fwrite(start, 1, formatter.next - start, stream);
  }
}
