// Reading values as people type them: in any letter case and locale, with blanks anywhere between
// tokens. Each function moves `*text` past what it matched, and nowhere if it returns false.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Lists of keywords end with a null word. The first word for a value is the one displayed.
struct keyword {
  const char *word;
  int value;
};

bool scan_is_blank(char character);
bool scan_end(const char *text);
bool scan_symbol(const char **text, char symbol);
bool scan_word(const char **text, const char *word);
bool scan_keyword(const char **text, const struct keyword *keywords, int *value);
// As much as matches of the keyword that matches furthest, or of the first of several.
bool scan_abbreviation(const char **text, const struct keyword *keywords, int *value);
// Decimal, or hexadecimal after 0x.
bool scan_int64(const char **text, int64_t min, int64_t max, int64_t *value);
bool scan_int(const char **text, int min, int max, int *value);
// Decimal only, for where an x may follow.
bool scan_decimal(const char **text, int min, int max, int *value);
// A count of bytes: a number, then B, K, M, G or T, also spelled as in KB and KiB.
bool scan_bytes(const char **text, int64_t default_unit, int64_t *bytes);

// How many characters at the start of the two are the same, whatever their case.
size_t scan_common_length(const char *text, const char *word);
// Leaves out the blanks around a value, and then a pair of quotation marks: files of variables for
// containers keep those that a shell would remove.
void scan_trim(const char **text, size_t *length);

// NULL if no keyword has that value.
const char *keyword_for(const struct keyword *keywords, int value);
