#include "os/other_libgomp.h"

#include "os/kernel_file.h"

#include <stdlib.h>
#include <sys/syscall.h>

static struct cpu_mask mask_at_load;

// The call is made directly, since other libraries may not be ready to run.
#if defined(__x86_64__)
static void record_mask(void) {
  long number = SYS_sched_getaffinity;
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(0L), "S"(sizeof mask_at_load), "d"(&mask_at_load)
                   : "rcx", "r11", "memory");
}
#elif defined(__aarch64__)
static void record_mask(void) {
  register long thread __asm__("x0") = 0;
  register size_t bytes __asm__("x1") = sizeof mask_at_load;
  register void *mask __asm__("x2") = &mask_at_load;
  register long number __asm__("x8") = SYS_sched_getaffinity;
  __asm__ volatile("svc 0" : "+r"(thread) : "r"(bytes), "r"(mask), "r"(number) : "memory");
}
#endif

// A constructor would be too late: that of a preloaded library runs after those of the libraries
// that the program needs. The loader resolves indirect functions before it runs any of them.
typedef const struct cpu_mask *mask_getter(void);

static const struct cpu_mask *get_recorded_mask(void) { return &mask_at_load; }

__attribute__((used)) static mask_getter *record_while_loading(void) {
  record_mask();
  return get_recorded_mask;
}

mask_getter other_libgomp_mask_at_load __attribute__((ifunc("record_while_loading")));

static const char wanted_name[] = "/libgomp";

// `state` counts the characters of the name that have matched.
static void take_maps_character(char character, void *state) {
  int *matched = state;
  if (wanted_name[*matched])
    *matched = character == wanted_name[*matched] ? *matched + 1 : character == wanted_name[0];
}

// The kernel's list needs no lock of the loader's. It also sees through the links by which Tomte,
// and LLVM's libomp under conda, have libgomp's name.
static bool is_libgomp_loaded(void) {
  int matched = 0;
  kernel_file_scan(take_maps_character, &matched, "/proc/self/maps");
  return !wanted_name[matched];
}

const struct cpu_mask *other_libgomp_earlier_mask(const struct cpu_mask *mask) {
  const struct cpu_mask *earlier = other_libgomp_mask_at_load();
  bool may_have_bound =
      cpu_mask_is_narrower(mask, earlier) &&
      (getenv("OMP_PROC_BIND") || getenv("OMP_PLACES") || getenv("GOMP_CPU_AFFINITY")) &&
      is_libgomp_loaded();
  return may_have_bound ? earlier : NULL;
}
