#include "link/flow.h"

#include <ctype.h>

static bool is_branch(const struct statement *statement) {
  return ptx_is(statement->operation, "bra") || ptx_is(statement->operation, "bra.uni");
}

// Most branches are short, so this looks outwards from the branch.
const struct statement *flow_target(const struct function *function,
                                    const struct statement *statement) {
  if (!is_branch(statement))
    return NULL;
  size_t here = statement - function->statements.items;
  for (size_t distance = 1; distance < function->statements.count; distance++) {
    const size_t places[] = {here - distance, here + distance}; // the first may wrap
    for (size_t side = 0; side < COUNT_OF(places); side++) {
      if (places[side] >= function->statements.count)
        continue;
      const struct statement *label = &function->statements.items[places[side]];
      if (label->is_label && ptx_match(label->operation, statement->operands[0]))
        return label;
    }
  }
  return NULL;
}

static bool falls_through(const struct statement *statement) {
  return statement->guard.length || !(is_branch(statement) || ptx_is(statement->operation, "ret"));
}

bool flow_repeats(const struct function *function, const struct statement *statement) {
  const struct statement *first = function->statements.items;
  const struct statement *end = first + function->statements.count;
  bool *is_reached = allocate(function->statements.count + 1);
  LIST(const struct statement *) starts = {0};
  *APPEND(&starts) = statement + 1;
  bool has_jump_table = false;
  while (starts.count) {
    for (const struct statement *at = starts.items[--starts.count];
         at < end && !is_reached[at - first]; at++) {
      is_reached[at - first] = true;
      has_jump_table |= ptx_begins(at->operation, "brx.");
      const struct statement *target = flow_target(function, at);
      if (target)
        *APPEND(&starts) = target;
      if (!falls_through(at))
        break;
    }
  }
  bool repeats = has_jump_table || is_reached[statement - first];
  free(is_reached);
  free((void *)starts.items);
  return repeats;
}

// Results come in the first operand, perhaps as a list. An address there is only read.
bool flow_writes(const struct statement *statement, struct ptx_token name) {
  struct ptx_token results = statement->operands[0];
  if (!results.length || *results.text == '[' || *statement->operation.text == '.')
    return false;
  const char *end = results.text + results.length;
  for (const char *at = results.text; (at = memmem(at, end - at, name.text, name.length)); at++)
    if (!isalnum((unsigned char)at[name.length]))
      return true;
  return false;
}

const struct statement *flow_only_writer(const struct function *function, struct ptx_token name) {
  const struct statement *writer = NULL;
  FOR_EACH(statement, &function->statements) {
    if (!flow_writes(statement, name))
      continue;
    if (writer)
      return NULL;
    writer = statement;
  }
  return writer;
}
