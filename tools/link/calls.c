#include "link/calls.h"

// Each search takes new values for the functions' `visit`.
static unsigned last_visit;

// The system calls in NVIDIA's "PTX Writer's Guide to Interoperability".
static bool comes_from_driver(struct ptx_token name) {
  return ptx_is(name, "vprintf") || ptx_is(name, "malloc") || ptx_is(name, "free") ||
         ptx_is(name, "__assertfail");
}

static bool is_known(const struct function *function) {
  return function && (function->is_defined || comes_from_driver(function->name));
}

bool calls_are_complete(const struct module *module) {
  FOR_EACH(function, &module->functions) {
    // The optimiser may have dropped a kernel and kept its environment, which names it here.
    if (!(*function)->environment.length && !is_known(*function))
      return false;
  }
  return !module->has_extern_variables;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the device's own calls
static bool has_bounded_stack(struct function *function, unsigned on_path, unsigned bounded) {
  if (!function || function->has_alloca || function->visit == on_path)
    return false;
  if (function->visit == bounded)
    return true;
  function->visit = on_path;
  FOR_EACH(callee, &function->callees) {
    if (!has_bounded_stack(*callee, on_path, bounded))
      return false;
  }
  function->visit = bounded;
  return true;
}

bool calls_have_bounded_stack(const struct module *module) {
  unsigned on_path = ++last_visit;
  unsigned bounded = ++last_visit;
  FOR_EACH(function, &module->functions) {
    if ((*function)->is_kernel && !has_bounded_stack(*function, on_path, bounded))
      return false;
  }
  return true;
}

bool calls_use_alloca(const struct module *module) {
  FOR_EACH(function, &module->functions) {
    if ((*function)->has_alloca)
      return true;
  }
  return false;
}

// NOLINTNEXTLINE(misc-no-recursion): likewise
static bool may_reach(struct function *function, const char *text, unsigned seen) {
  if (!is_known(function))
    return true;
  if (function->visit == seen)
    return false;
  function->visit = seen;
  FOR_EACH(callee, &function->callees) {
    if (may_reach(*callee, text, seen))
      return true;
  }
  return ptx_find(function->body, text).length;
}

bool calls_may_reach(struct function *function, const char *text) {
  return may_reach(function, text, ++last_visit);
}

bool calls_may_reach_any(struct function *function, const char *const *texts) {
  while (*texts && !calls_may_reach(function, *texts))
    texts++;
  return *texts != NULL;
}

bool calls_may_meet(struct function *function) {
  static const char *const meeting[] = {".sync", "bar.", "barrier.", "activemask", NULL};
  return calls_may_reach_any(function, meeting);
}
