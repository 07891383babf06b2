#include "support/debug_info.h"

#include "support/basics.h"

struct debug_info debug_info_at(UNUSED const struct module *module, UNUSED uintptr_t address) {
  return (struct debug_info){0};
}
