// The words of PTX, for the link step and for gcc's images. All text ends in a zero byte.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

// A word, a string or one other character. A word may hold dots, as in ld.global.u32.
struct ptx_token {
  const char *text;
  size_t length; // 0 at the end
};

const char *ptx_skip_blanks_and_comments(const char *at);
struct ptx_token ptx_next_token(const char **unread);
// In a declaration and in a call, the name follows any attributes and results.
struct ptx_token ptx_read_name(const char **unread);
bool ptx_is_word(struct ptx_token token);
int ptx_compare_tokens(struct ptx_token left, struct ptx_token right);

static inline struct ptx_token ptx_token_of(const char *text) {
  return (struct ptx_token){text, strlen(text)};
}

static inline struct ptx_token ptx_peek_token(const char *unread) {
  return ptx_next_token(&unread);
}

static inline bool ptx_is(struct ptx_token token, const char *text) {
  return token.length == strlen(text) && memcmp(token.text, text, token.length) == 0;
}

static inline bool ptx_starts(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}
