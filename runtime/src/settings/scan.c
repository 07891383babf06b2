#include "settings/scan.h"

bool scan_is_blank(char character) {
  return character == ' ' || (character >= '\t' && character <= '\r');
}

static const char *skip_blanks(const char *text) {
  while (scan_is_blank(*text))
    text++;
  return text;
}

static int lower_case(char character) {
  return character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character;
}

// The value as a digit of base 36, or 36.
static int digit_value(char character) {
  int lower = lower_case(character);
  if (lower >= '0' && lower <= '9')
    return lower - '0';
  return lower >= 'a' && lower <= 'z' ? lower - 'a' + 10 : 36;
}

bool scan_end(const char *text) { return *skip_blanks(text) == '\0'; }

bool scan_symbol(const char **text, char symbol) {
  const char *at = skip_blanks(*text);
  if (*at != symbol)
    return false;
  *text = at + 1;
  return true;
}

size_t scan_common_length(const char *text, const char *word) {
  size_t length = 0;
  while (word[length] && lower_case(text[length]) == lower_case(word[length]))
    length++;
  return length;
}

void scan_trim(const char **text, size_t *length) {
  const char *start = *text;
  const char *end = start + *length;
  while (start < end && scan_is_blank(*start))
    start++;
  while (start < end && scan_is_blank(end[-1]))
    end--;
  bool quoted = end - start >= 2 && (*start == '"' || *start == '\'') && end[-1] == *start;
  *text = start + quoted;
  *length = end - quoted - *text;
}

bool scan_word(const char **text, const char *word) {
  const char *at = skip_blanks(*text);
  size_t length = scan_common_length(at, word);
  if (word[length])
    return false;
  at += length;
  if (digit_value(*at) < 36 || *at == '_')
    return false;
  *text = at;
  return true;
}

bool scan_keyword(const char **text, const struct keyword *keywords, int *value) {
  for (; keywords->word; keywords++)
    if (scan_word(text, keywords->word)) {
      *value = keywords->value;
      return true;
    }
  return false;
}

bool scan_abbreviation(const char **text, const struct keyword *keywords, int *value) {
  const char *at = skip_blanks(*text);
  size_t longest = 0;
  for (; keywords->word; keywords++) {
    size_t length = scan_common_length(at, keywords->word);
    if (length > longest) {
      longest = length;
      *value = keywords->value;
      *text = at + length;
    }
  }
  return longest > 0;
}

static bool scan_number(const char **text, bool allows_hexadecimal, int64_t min, int64_t max,
                        int64_t *value) {
  const char *at = skip_blanks(*text);
  bool negative = *at == '-';
  at += negative || *at == '+';
  int base = 10;
  if (allows_hexadecimal && at[0] == '0' && lower_case(at[1]) == 'x') {
    base = 16;
    at += 2;
  }
  if (digit_value(*at) >= base)
    return false;

  int64_t number = 0;
  for (; digit_value(*at) < base; at++)
    if (__builtin_mul_overflow(number, base, &number) ||
        __builtin_add_overflow(number, digit_value(*at), &number))
      return false;
  if (negative)
    number = -number;
  if (number < min || number > max)
    return false;
  *value = number;
  *text = at;
  return true;
}

bool scan_int64(const char **text, int64_t min, int64_t max, int64_t *value) {
  return scan_number(text, true, min, max, value);
}

static bool scan_narrow(const char **text, bool allows_hexadecimal, int min, int max, int *value) {
  int64_t wide;
  if (!scan_number(text, allows_hexadecimal, min, max, &wide))
    return false;
  *value = (int)wide;
  return true;
}

bool scan_int(const char **text, int min, int max, int *value) {
  return scan_narrow(text, true, min, max, value);
}

bool scan_decimal(const char **text, int min, int max, int *value) {
  return scan_narrow(text, false, min, max, value);
}

bool scan_bytes(const char **text, int64_t default_unit, int64_t *bytes) {
  static const struct keyword shifts[] = {
      {"b", 0},  {"k", 10},  {"kb", 10},  {"kib", 10}, {"m", 20},  {"mb", 20},  {"mib", 20},
      {"g", 30}, {"gb", 30}, {"gib", 30}, {"t", 40},   {"tb", 40}, {"tib", 40}, {0}};
  const char *at = *text;
  int64_t count;
  int shift;
  if (!scan_int64(&at, 0, INT64_MAX, &count))
    return false;
  int64_t unit = scan_keyword(&at, shifts, &shift) ? (int64_t)1 << shift : default_unit;
  if (count > INT64_MAX / unit)
    return false;
  *bytes = count * unit;
  *text = at;
  return true;
}

const char *keyword_for(const struct keyword *keywords, int value) {
  while (keywords->word && keywords->value != value)
    keywords++;
  return keywords->word;
}
