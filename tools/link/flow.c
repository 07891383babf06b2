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

bool flow_may_leave(const struct statement *statement) {
  return is_branch(statement) || ptx_is(statement->operation, "ret");
}

static bool is_declaration(const struct statement *statement) {
  return ptx_is(statement->operation, ".reg") || ptx_is(statement->operation, ".local") ||
         ptx_is(statement->operation, ".shared") || ptx_is(statement->operation, ".param");
}

const struct statement *flow_start(const struct function *function) {
  const struct statement *start = NULL;
  FOR_EACH(statement, &function->statements) {
    if ((start && is_declaration(statement) && !statement->is_in_block) ||
        (!start && statement->is_in_block) || ptx_begins(statement->operation, "brx."))
      return NULL;
    // Line tables put a label in front of the first instruction.
    if (!start && !statement->is_label && !is_declaration(statement))
      start = statement;
  }
  return start;
}

// Whether a path from `start` comes to `stop`, or else to a `ret` if that is what is asked. No path
// goes on beyond `stop`, and a jump table may lead anywhere.
static bool has_path(const struct function *function, const struct statement *start,
                     const struct statement *stop, bool to_return) {
  const struct statement *first = function->statements.items;
  const struct statement *end = first + function->statements.count;
  bool *is_reached = allocate(function->statements.count + 1);
  LIST(const struct statement *) starts = {0};
  *APPEND(&starts) = start;
  bool is_found = false;
  while (starts.count && !is_found) {
    for (const struct statement *at = starts.items[--starts.count];
         at < end && !is_reached[at - first]; at++) {
      is_reached[at - first] = true;
      is_found |= ptx_begins(at->operation, "brx.") ||
                  (to_return ? ptx_is(at->operation, "ret") : at == stop);
      if (at == stop)
        break;
      const struct statement *target = flow_target(function, at);
      if (target)
        *APPEND(&starts) = target;
      if (flow_may_leave(at) && !at->guard.length)
        break;
    }
  }
  free(is_reached);
  free((void *)starts.items);
  return is_found;
}

bool flow_repeats(const struct function *function, const struct statement *statement) {
  return has_path(function, statement + 1, statement, false);
}

bool flow_always_runs(const struct function *function, const struct statement *statement) {
  return !has_path(function, function->statements.items, statement, true);
}

// An address in the first operand is only read.
struct ptx_token flow_results(const struct statement *statement) {
  struct ptx_token results = statement->operands[0];
  bool has_none = !results.length || *results.text == '[' || *statement->operation.text == '.';
  return has_none ? (struct ptx_token){0} : results;
}

size_t flow_count_mentions(struct ptx_token text, struct ptx_token name) {
  size_t count = 0;
  const char *end = text.text + text.length;
  for (const char *at = text.text; (at = memmem(at, end - at, name.text, name.length)); at++)
    count += !isalnum((unsigned char)at[name.length]);
  return count;
}

bool flow_writes(const struct statement *statement, struct ptx_token name) {
  struct ptx_token results = flow_results(statement);
  return results.length && flow_count_mentions(results, name);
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
