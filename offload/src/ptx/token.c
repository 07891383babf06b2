#include "ptx/token.h"

static bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

// isalnum would depend on the program's locale.
static bool is_in_word(char letter) {
  return is_digit(letter) || ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z') || letter == '_' ||
         letter == '$' || letter == '%' || letter == '.';
}

const char *ptx_skip_blanks_and_comments(const char *at) {
  for (;;) {
    if (*at == ' ' || *at == '\t' || *at == '\r' || *at == '\n') {
      at++;
    } else if (ptx_starts(at, "//")) {
      at = strchrnul(at, '\n');
    } else if (ptx_starts(at, "/*")) {
      const char *end = strstr(at + 2, "*/");
      at = end ? end + 2 : strchr(at, '\0');
    } else {
      return at;
    }
  }
}

struct ptx_token ptx_next_token(const char **unread) {
  const char *start = ptx_skip_blanks_and_comments(*unread);
  const char *end = *start ? start + 1 : start;
  if (*start == '"') {
    while (*end && *end != '"')
      end += end[0] == '\\' && end[1] ? 2 : 1;
    end += *end == '"';
  } else if (is_in_word(*start)) {
    while (is_in_word(*end))
      end++;
  }
  *unread = end;
  return (struct ptx_token){start, end - start};
}

struct ptx_token ptx_read_name(const char **unread) {
  for (int depth = 0;;) {
    struct ptx_token token = ptx_next_token(unread);
    if (!token.length ||
        (!depth && ptx_is_word(token) && *token.text != '.' && !is_digit(*token.text)))
      return token;
    depth += ptx_is(token, "(") - ptx_is(token, ")");
  }
}

bool ptx_is_word(struct ptx_token token) { return is_in_word(*token.text); }

int ptx_compare_tokens(struct ptx_token left, struct ptx_token right) {
  if (left.length != right.length)
    return left.length < right.length ? -1 : 1;
  return memcmp(left.text, right.text, left.length);
}
