// Gives any text to the parser of every variable. What a parser accepts must be displayable, and
// must read back to the same display; what it refuses must change nothing.
// For a long run, start the built program by hand with no -runs.
// REQUIRES: clang
// It is built for this machine's own processor.
// UNSUPPORTED: sanitizer, emulated
// RUN: clang-22 -g -O1 -D_GNU_SOURCE -DTOMTE_VERSION='""' -fsanitize=fuzzer,address,undefined \
// RUN:   -fno-sanitize-recover=all -I%root/runtime/{src,link,include} -I%root/test/support %s -o %t \
// RUN:   %root/runtime/src/{settings/*,base/{heap,message}}.c \
// RUN:   %root/runtime/src/os/{cpu*,environment,kernel_file,launcher,loaded_objects,other_libgomp,topology}.c
// RUN: %run -seed=1 -runs=10000 -max_len=200 -dict=%S/settings.dict
#include "settings/settings.h"
#include "check.h"
#include "settings/variables.h"

#include <string.h>

static const struct cpu_mask allowed = {.words = {0xb}};

static char *display(const struct variable *variable, struct settings *from) {
  char *text = NULL;
  size_t length;
  FILE *out = open_memstream(&text, &length);
  variable->form->show(out, (char *)from + variable->offset);
  fclose(out);
  return text;
}

static void check_round_trip(const struct variable *variable, struct settings *read) {
  char *first = display(variable, read);
  struct settings again = settings;
  // Some defaults are shown in a form that asks for nothing, and is refused.
  if (variable->form->read(first, (char *)&again + variable->offset)) {
    char *second = display(variable, &again);
    CHECK(strcmp(first, second) == 0);
    free(second);
  }
  free(first);
}

static void check_places(struct place_request *request) {
  struct place_list list = {0};
  place_request_build(&list, request, &allowed, "/nonexistent");
  for (int place = 0; place < list.count; place++)
    CHECK(list.masks[place].words[0] != 0 && (list.masks[place].words[0] & ~allowed.words[0]) == 0);
  place_list_clear(&list);
  place_list_clear(&request->listed);
}

static void check_subset(const struct hardware_subset *subset) {
  struct cpu_mask cpus = allowed;
  hardware_subset_apply(subset, &cpus, "/nonexistent");
  CHECK(cpu_mask_count(&cpus) > 0 && cpu_mask_is_within(&cpus, &allowed));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *text = strndup((const char *)data, size);
  for (const struct variable *variable = variables; variable < variables + VARIABLE_COUNT;
       variable++) {
    struct settings read;
    memcpy(&read, &settings, sizeof read);
    if (!variable->form->read(text, (char *)&read + variable->offset))
      CHECK(memcmp((char *)&read, (char *)&settings, sizeof read) == 0);
    else if (read.places.source != PLACES_NONE)
      check_places(&read.places);
    else if (variable->form->show)
      check_round_trip(variable, &read);
    if (read.subset.is_set)
      check_subset(&read.subset);
  }
  free(text);
  return 0;
}
