#include "link/team_state.h"

#include "link/calls.h"
#include "link/flow.h"

static bool is_unused_load(const struct function *kernel, const struct statement *statement) {
  return (ptx_begins(statement->operation, "ld.shared.") ||
          ptx_begins(statement->operation, "ld.relaxed.") ||
          ptx_begins(statement->operation, "ld.volatile.")) &&
         ptx_begins(statement->operands[0], "%") &&
         flow_count_mentions(kernel->body, statement->operands[0]) == 1;
}

static bool uses_shared(const struct statement *statement) {
  return ptx_find(statement->operation, ".shared").length &&
         !ptx_is(statement->operation, ".shared");
}

void team_state_drop_if_unread(struct module *module, const struct function *kernel) {
  FOR_EACH(callee, &kernel->callees) {
    if (calls_may_reach(*callee, ".shared"))
      return;
  }
  FOR_EACH(statement, &kernel->statements) {
    if (uses_shared(statement) && !ptx_begins(statement->operation, "st.shared.") &&
        !is_unused_load(kernel, statement))
      return;
  }
  FOR_EACH(statement, &kernel->statements) {
    if (uses_shared(statement))
      ptx_replace(module, statement->whole, "");
  }
}

static bool is_barrier(const struct statement *statement) {
  return ptx_is(statement->operation, "bar.sync") && !statement->guard.length &&
         !statement->operands[1].length;
}

static bool ends_kernel(const struct function *kernel, const struct statement *statement) {
  const struct statement *end = kernel->statements.items + kernel->statements.count;
  do
    statement++;
  while (statement < end && statement->is_label);
  return statement < end && ptx_is(statement->operation, "ret") && !statement->guard.length;
}

static bool only_prepares_registers(const struct statement *statement) {
  static const char *const kinds[] = {".", "ld.param", "mov.", "cvt", "setp.", "add.", "bra"};
  bool is_one = statement->is_label;
  for (size_t index = 0; index < COUNT_OF(kinds); index++)
    is_one |= ptx_begins(statement->operation, kinds[index]);
  return is_one;
}

// Whether every thread comes to it once, and has not touched memory before.
static bool starts_kernel(const struct function *kernel, const struct statement *barrier) {
  for (const struct statement *at = kernel->statements.items; at < barrier; at++)
    if (!only_prepares_registers(at) || flow_target(kernel, at) > barrier)
      return false;
  return !flow_repeats(kernel, barrier);
}

void team_state_drop_barriers(struct module *module, const struct function *kernel) {
  FOR_EACH(statement, &kernel->statements) {
    if (is_barrier(statement) &&
        (starts_kernel(kernel, statement) || ends_kernel(kernel, statement)))
      ptx_replace(module, statement->whole, "");
  }
}
