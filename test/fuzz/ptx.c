// Translates any bytes as the PTX of a gcc image. What comes out can be loaded and launched without
// reading past anything. For a long run, start the built program by hand with no -runs.
// REQUIRES: clang
// It is built for this machine's own processor.
// UNSUPPORTED: sanitizer, emulated
// RUN: mkdir seeds && cp %S/ptx.seed seeds
// RUN: clang-22 -g1 -D_GNU_SOURCE -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
// RUN:   -I%root/{offload/{src,plugins},runtime/{link,include},test/support} %s -o %t \
// RUN:   %root/offload/src/{ptx/*.c,base/basics.c}
// RUN: %run -seed=1 -runs=150 -max_len=20000 seeds
#include "check.h"
#include "ptx/translate.h"
#include "tomte_link.h"

#include <string.h>

enum { MULTIPROCESSORS = 132, RESIDENT_BLOCKS = 1056 };

void tomte_link_fatal(const char *location, const char *format, ...) {
  (void)location, (void)format;
  abort();
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

// The stretch between two of the separators, around a random place.
static size_t pick(const uint8_t *data, size_t size, const char *separators, unsigned *seed,
                   size_t *length) {
  size_t start = rand_r(seed) % size;
  while (start && !strchr(separators, data[start - 1]))
    start--;
  for (*length = 0; start + *length < size && !strchr(separators, data[start + *length]);)
    ++*length;
  return start;
}

// Most changes of bytes stop at the reader. One word or statement in the place of another gets to
// the passes.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
  int choice = rand_r(&seed) % 4;
  if (!choice || !size)
    return LLVMFuzzerMutate(data, size, most);
  const char *separators = choice == 1 ? ";" : " \n,;[]()+";
  size_t old_length, new_length, from;
  size_t to = pick(data, size, separators, &seed, &old_length);
  for (int tries = 0; tries < 20; tries++) {
    from = pick(data, size, separators, &seed, &new_length);
    if (old_length && new_length && data[from] == data[to])
      break;
  }
  uint8_t piece[256];
  if (new_length > sizeof piece || size - old_length + new_length > most)
    return size;
  memcpy(piece, data + from, new_length);
  memmove(data + to + new_length, data + to + old_length, size - to - old_length);
  memcpy(data + to, piece, new_length);
  return size - old_length + new_length;
}

static void check_kernel(const struct ptx_kernel *kernel) {
  if (kernel->form == FORM_GCC)
    CHECK(kernel->stack_bytes && *kernel->refusal);
  if (kernel->form == FORM_LOOP)
    CHECK(ptx_choose_blocks(kernel, 0, MULTIPROCESSORS, RESIDENT_BLOCKS) > 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct ptx_kernel kernels[] = {{.name = "a$_omp_fn$0"},
                                 {.name = "b$_omp_fn$0"},
                                 {.name = "c$_omp_fn$0"},
                                 {.name = "d$_omp_fn$0"}};
  struct ptx_translation translation = {kernels, sizeof kernels / sizeof *kernels,
                                        .multiprocessors = MULTIPROCESSORS};
  char *modules = memcpy(calloc(size + 1, 1), data, size);
  size++;
  char *translated = ptx_translate(modules, &size, &translation);
  CHECK(!size || !translated[size - 1]);
  for (size_t index = 0; index < translation.kernel_count; index++)
    check_kernel(&kernels[index]);
  free(translated);
  free(modules);
  return 0;
}
