// Reads just enough of PTX's grammar to find the declarations and the calls.
#include "link/ptx.h"

#include "support/basics.h"

#include <ctype.h>
#include <search.h>
#include <string.h>

struct token {
  const char *text;
  size_t length; // 0 at the end
};

struct function {
  struct token name;
  bool is_defined, has_alloca;
  enum { UNSEEN, ON_PATH, BOUNDED } state;
  LIST(struct function *) callees; // NULL for an indirect call
};

struct module {
  const char *unread;
  void *by_name; // a tsearch tree of functions
  LIST(struct function *) functions, kernels;
};

static bool is_in_word(char letter) {
  return isalnum((unsigned char)letter) || (letter && strchr("_$%.", letter));
}

static const char *skip_blanks_and_comments(const char *at) {
  for (;;) {
    at += strspn(at, " \t\r\n");
    if (strncmp(at, "//", 2) == 0) {
      at = strchrnul(at, '\n');
    } else if (strncmp(at, "/*", 2) == 0) {
      const char *end = strstr(at + 2, "*/");
      at = end ? end + 2 : strchr(at, '\0');
    } else {
      return at;
    }
  }
}

// A word, a string or one other character.
static struct token next_token(struct module *module) {
  const char *start = skip_blanks_and_comments(module->unread);
  const char *end = *start ? start + 1 : start;
  if (*start == '"') {
    while (*end && *end != '"')
      end += end[0] == '\\' && end[1] ? 2 : 1;
    end += *end == '"';
  } else if (is_in_word(*start)) {
    while (is_in_word(*end))
      end++;
  }
  module->unread = end;
  return (struct token){start, end - start};
}

static bool is(struct token token, const char *text) {
  return token.length == strlen(text) && memcmp(token.text, text, token.length) == 0;
}

static int compare_names(const void *left, const void *right) {
  struct token a = ((const struct function *)left)->name;
  struct token b = ((const struct function *)right)->name;
  return compare_numbers((int64_t)a.length, (int64_t)b.length) ?: memcmp(a.text, b.text, a.length);
}

static struct function *find_function(struct module *module, struct token name) {
  void *node = tfind(&(struct function){.name = name}, &module->by_name, compare_names);
  return node ? *(struct function **)node : NULL;
}

static struct function *declare_function(struct module *module, struct token name) {
  struct function *function = find_function(module, name);
  if (function)
    return function;
  function = *APPEND(&module->functions) = NEW(struct function);
  function->name = name;
  if (!tsearch(function, &module->by_name, compare_names))
    give_up("out of memory");
  return function;
}

// In a declaration and in a call, the name follows any attributes and results.
static struct token read_function_name(struct module *module) {
  for (int depth = 0;;) {
    struct token token = next_token(module);
    if (!token.length || (!depth && is_in_word(*token.text) && *token.text != '.'))
      return token;
    depth += is(token, "(") - is(token, ")");
  }
}

static void read_body(struct module *module, struct function *function) {
  function->is_defined = true;
  struct token token;
  for (int depth = 1; depth && (token = next_token(module)).length;) {
    depth += is(token, "{") - is(token, "}");
    if (is(token, "call") || is(token, "call.uni")) {
      struct function *callee = find_function(module, read_function_name(module));
      *APPEND(&function->callees) = callee;
    }
    function->has_alloca |= is(token, "alloca.u64") || is(token, "alloca.u32");
  }
}

static struct function *read_function(struct module *module) {
  struct function *function = declare_function(module, read_function_name(module));
  struct token token;
  do
    token = next_token(module);
  while (token.length && !is(token, ";") && !is(token, "{"));
  if (is(token, "{"))
    read_body(module, function);
  return function;
}

// The system calls in NVIDIA's "PTX Writer's Guide to Interoperability".
static bool comes_from_driver(struct token name) {
  return is(name, "vprintf") || is(name, "malloc") || is(name, "free") || is(name, "__assertfail");
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the device's own calls
static bool has_bounded_stack(struct function *function) {
  if (!function || function->has_alloca || function->state == ON_PATH)
    return false;
  if (function->state == BOUNDED)
    return true;
  function->state = ON_PATH;
  FOR_EACH(callee, &function->callees) {
    if (!has_bounded_stack(*callee))
      return false;
  }
  function->state = BOUNDED;
  return true;
}

// In shared memory, that is the block whose size a launch gives.
static bool is_array_without_size(const struct module *module) {
  const char *end = strchrnul(module->unread, ';');
  return end[-2] == '[' && end[-1] == ']';
}

static bool read_is_plain_target(struct module *module) {
  struct token target = next_token(module);
  return target.length && isdigit((unsigned char)target.text[target.length - 1]) &&
         *skip_blanks_and_comments(module->unread) != ',';
}

struct ptx_traits ptx_examine(const char *text) {
  struct module module = {.unread = text};
  struct ptx_traits traits = {.is_complete = true, .has_bounded_stack = true};
  traits.has_spare_arguments = strstr(text, "tomte_admit_spare_arguments") != NULL;
  struct token previous = {0};
  for (struct token token; (token = next_token(&module)).length; previous = token) {
    if (is(token, ".target")) {
      traits.suits_later_gpus = read_is_plain_target(&module);
    } else if (is(token, ".func")) {
      read_function(&module);
    } else if (is(token, ".entry")) {
      struct function *kernel = read_function(&module);
      *APPEND(&module.kernels) = kernel;
    } else if (is(token, ".alias")) {
      struct function *alias = declare_function(&module, read_function_name(&module));
      alias->is_defined = true;
      struct function *original = find_function(&module, read_function_name(&module));
      *APPEND(&alias->callees) = original;
    } else if (is(previous, ".extern")) {
      traits.is_complete &= is(token, ".shared") && is_array_without_size(&module);
    }
  }
  FOR_EACH(function, &module.functions) {
    traits.is_complete &= (*function)->is_defined || comes_from_driver((*function)->name);
  }
  FOR_EACH(kernel, &module.kernels) { traits.has_bounded_stack &= has_bounded_stack(*kernel); }
  return traits;
}
