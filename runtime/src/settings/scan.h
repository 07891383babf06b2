// Reading values as people type them: in any letter case and locale, with blanks anywhere between
// tokens. Each function moves `*text` past what it matched, and nowhere if it returns false.
#pragma once

#include <stdbool.h>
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
// Decimal, or hexadecimal after 0x.
bool scan_int64(const char **text, int64_t min, int64_t max, int64_t *value);
bool scan_int(const char **text, int min, int max, int *value);
// A count of bytes: a number, then B, K, M, G or T, also spelled as in KB and KiB.
bool scan_bytes(const char **text, int64_t default_unit, int64_t *bytes);

// NULL if no keyword has that value.
const char *keyword_for(const struct keyword *keywords, int value);
