// Reads just enough of PTX's grammar to find the declarations and the calls.
#include "link/ptx.h"

#include "ptx/token.h"
#include "support/basics.h"

#include <ctype.h>
#include <search.h>
#include <string.h>

struct function {
  struct ptx_token name;
  bool is_defined, has_alloca;
  enum { UNSEEN, ON_PATH, BOUNDED } state;
  LIST(struct function *) callees; // NULL for an indirect call
};

struct module {
  const char *unread;
  void *by_name; // a tsearch tree of functions
  LIST(struct function *) functions, kernels;
};

static int compare_names(const void *left, const void *right) {
  return ptx_compare_tokens(((const struct function *)left)->name,
                            ((const struct function *)right)->name);
}

static struct function *find_function(struct module *module, struct ptx_token name) {
  void *node = tfind(&(struct function){.name = name}, &module->by_name, compare_names);
  return node ? *(struct function **)node : NULL;
}

static struct function *declare_function(struct module *module, struct ptx_token name) {
  struct function *function = find_function(module, name);
  if (function)
    return function;
  function = *APPEND(&module->functions) = NEW(struct function);
  function->name = name;
  if (!tsearch(function, &module->by_name, compare_names))
    give_up("out of memory");
  return function;
}

static void read_body(struct module *module, struct function *function) {
  function->is_defined = true;
  struct ptx_token token;
  for (int depth = 1; depth && (token = ptx_next_token(&module->unread)).length;) {
    depth += ptx_is(token, "{") - ptx_is(token, "}");
    if (ptx_is(token, "call") || ptx_is(token, "call.uni")) {
      struct function *callee = find_function(module, ptx_read_name(&module->unread));
      *APPEND(&function->callees) = callee;
    }
    function->has_alloca |= ptx_is(token, "alloca.u64") || ptx_is(token, "alloca.u32");
  }
}

static struct function *read_function(struct module *module) {
  struct function *function = declare_function(module, ptx_read_name(&module->unread));
  struct ptx_token token;
  do
    token = ptx_next_token(&module->unread);
  while (token.length && !ptx_is(token, ";") && !ptx_is(token, "{"));
  if (ptx_is(token, "{"))
    read_body(module, function);
  return function;
}

// The system calls in NVIDIA's "PTX Writer's Guide to Interoperability".
static bool comes_from_driver(struct ptx_token name) {
  return ptx_is(name, "vprintf") || ptx_is(name, "malloc") || ptx_is(name, "free") ||
         ptx_is(name, "__assertfail");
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
  struct ptx_token target = ptx_next_token(&module->unread);
  return target.length && isdigit((unsigned char)target.text[target.length - 1]) &&
         *ptx_skip_blanks_and_comments(module->unread) != ',';
}

struct ptx_traits ptx_examine(const char *text) {
  struct module module = {.unread = text};
  struct ptx_traits traits = {.is_complete = true, .has_bounded_stack = true};
  traits.has_spare_arguments = strstr(text, "tomte_admit_spare_arguments") != NULL;
  struct ptx_token previous = {0};
  for (struct ptx_token token; (token = ptx_next_token(&module.unread)).length; previous = token) {
    if (ptx_is(token, ".target")) {
      traits.suits_later_gpus = read_is_plain_target(&module);
    } else if (ptx_is(token, ".func")) {
      read_function(&module);
    } else if (ptx_is(token, ".entry")) {
      struct function *kernel = read_function(&module);
      *APPEND(&module.kernels) = kernel;
    } else if (ptx_is(token, ".alias")) {
      struct function *alias = declare_function(&module, ptx_read_name(&module.unread));
      alias->is_defined = true;
      struct function *original = find_function(&module, ptx_read_name(&module.unread));
      *APPEND(&alias->callees) = original;
    } else if (ptx_is(previous, ".extern")) {
      traits.is_complete &= ptx_is(token, ".shared") && is_array_without_size(&module);
    }
  }
  FOR_EACH(function, &module.functions) {
    traits.is_complete &= (*function)->is_defined || comes_from_driver((*function)->name);
  }
  FOR_EACH(kernel, &module.kernels) { traits.has_bounded_stack &= has_bounded_stack(*kernel); }
  return traits;
}
