// What the executable's debug information says about an instruction.
#pragma once

struct names {
  const char *field; // that it accesses, such as "struct deque.top"; or else the expression
  const char *place; // "file:line in function", then each function that this is inlined into
};

const struct names *names_at(const void *code);
