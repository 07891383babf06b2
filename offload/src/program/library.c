#include "program/library.h"

#include "base/list.h"

#include <stdio.h>
#include <string.h>

static char *copy_text(const char *text) { return host_duplicate(text, strlen(text) + 1); }

struct library *library_create(const struct front_end *front_end, const void *key) {
  struct library *library = host_allocate_zeroed(1, sizeof *library);
  library->front_end = front_end;
  library->key = key;
  library->owners = 1;
  return library;
}

void library_add_region(struct library *library, const void *id, const char *name) {
  *APPEND(&library->regions) = (struct region){id, copy_text(name), library};
}

struct variable *library_add_variable(struct library *library, void *host, size_t size,
                                      const char *symbol) {
  size_t name_size = strlen(symbol) + sizeof ";;";
  struct variable *variable = APPEND(&library->variables);
  *variable = (struct variable){VARIABLE_PLAIN, host, size, host_allocate(name_size),
                                .symbol = copy_text(symbol)};
  (void)snprintf(variable->name, name_size, ";%s;", symbol);
  return variable;
}

void library_free(struct library *library) {
  FOR_EACH(region, &library->regions) { free(region->name); }
  FOR_EACH(variable, &library->variables) {
    free(variable->name);
    free(variable->symbol);
  }
  free(library->codes.items);
  free(library->made_code);
  free((void *)library->indirect_functions.items);
  free(library->regions.items);
  free(library->variables.items);
  free(library);
}

bool library_has_image_for(const struct library *library, const struct plugin *plugin) {
  FOR_EACH(code, &library->codes) {
    if (code->machine == plugin->elf_machine)
      return true;
  }
  return false;
}

failure library_choose_image(const struct library *library, const struct plugin *plugin, int index,
                             const struct device_code **code) {
  char refusals[512] = "";
  unsigned nearest = 0;
  *code = NULL;
  FOR_EACH(candidate, &library->codes) {
    if (candidate->machine != plugin->elf_machine)
      continue;
    failure refusal = plugin->accepts(index, candidate->bytes, candidate->size);
    if (refusal) {
      size_t used = strlen(refusals);
      (void)snprintf(refusals + used, sizeof refusals - used, "%s%s", used ? "; " : "", refusal);
      continue;
    }
    unsigned distance =
        plugin->distance ? plugin->distance(index, candidate->bytes, candidate->size) : 0;
    if (!*code || distance < nearest) {
      nearest = distance;
      *code = candidate;
    }
  }
  if (*code)
    return NULL;
  if (*refusals)
    return fail("%s", refusals);
  return library->unusable_code ? library->unusable_code
                                : fail("it was built with no %s image", plugin->name);
}
