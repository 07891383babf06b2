// printf from end to end: the GPU runtime's half, compiled here for the host, fills the ring, and
// the plugin must print what the C library would.
// RUN: %code-object-22 -mcpu=gfx90a -o kernels.so
// RUN: clang-22 -O2 -c -I%root/offload/device/{src,include} %S/Inputs/gpu_printf/on_host.c
// RUN: %compile on_host.o -Wno-format
// RUN: %run
#include "amdgpu/output.h"
#include "fixture.h"
#include "libc/print.h"

#include <limits.h>
#include <math.h>
#include <pthread.h>

extern struct device_environment environment __asm__(DEVICE_ENVIRONMENT_SYMBOL);

static struct fixture fixture;
static char *printed;
static size_t printed_size;
static size_t checked_size;
static void (*body)(void);

static void check_printed(const char *expected) {
  fflush(stdout);
  if (strcmp(printed + checked_size, expected) != 0)
    fprintf(stderr, "printed:  %.200s\nexpected: %.200s\n", printed + checked_size, expected);
  CHECK(strcmp(printed + checked_size, expected) == 0);
  checked_size = printed_size;
}

static hsa_status_t run_body(const char *name, const hsa_kernel_dispatch_packet_t *packet) {
  body();
  return ((const uint64_t *)packet->kernarg_address)[2];
}

static plugin_error run_kernel(void (*kernel_body)(void), hsa_status_t ending) {
  body = kernel_body;
  OK(launch_plain(fixture.queue, kernel_named(&fixture, "plain"), NULL, ending));
  return finish(&fixture);
}

// The arguments are passed as clang 19 passes them, in a struct.
#define COMPARE(format, a, b, c)                                                                   \
  do {                                                                                             \
    struct {                                                                                       \
      __typeof__(0 ? (a) : (a)) first;                                                             \
      __typeof__(0 ? (b) : (b)) second;                                                            \
      __typeof__(0 ? (c) : (c)) third;                                                             \
    } arguments = {a, b, c};                                                                       \
    char expected[200];                                                                            \
    snprintf(expected, sizeof expected, format, a, b, c);                                          \
    tomte_print(format, &arguments);                                                               \
    OK(finish(&fixture));                                                                          \
    check_printed(expected);                                                                       \
  } while (0)

static void check_conversions(void) {
  const char *null = NULL;
  COMPARE("no conversion, 100%% text\n", 0, 0, 0);
  COMPARE("%d %i %u", INT_MIN, -1, -1);
  COMPARE("%hhd %hu %hhx", 200, -1, 0x1ff);
  COMPARE("%ld %llu %zx", LONG_MIN, ULLONG_MAX, (size_t)1 << 40);
  COMPARE("%jd %td %#o", -5L, -6L, 8);
  COMPARE("[%+5d] [%-#8X] [% 05d]", 1, 0xabc, 2);
  COMPARE("[%--++  00##5.3d] %.0d|%.d", 7, 0, 0);
  COMPARE("%f %10.3e %G", -0.5, 1e300, (double)INFINITY);
  COMPARE("%d %a %lf", 1, 0.1, 2.5);
  COMPARE("[%*.*f]", -9, 2, 3.14159);
  COMPARE("[%*.*s]", 6, -1, "text");
  COMPARE("[%s] [%-6.2s] [%s]", "", "text", null);
  COMPARE("%c%3c%lc", 'a', 'b', 'c');
  COMPARE("%p %-18p|%s", (void *)0x1234, (void *)0, "%d");

  int untouched = 5;
  tomte_print("a%nb %y %d %", (uint64_t[]){(uint64_t)&untouched, 8 | 9UL << 32});
  OK(finish(&fixture));
  check_printed("ab %y 9 %");
  CHECK_EQUAL(untouched, 5);
}

// Records that a stray write has damaged.
static void check_bad_records(void) {
  union {
    struct device_output_record record;
    char bytes[32];
  } bad = {.record = {.size = sizeof bad, .argument_count = 1}};
  bad.record.arguments[0] = 4000;
  memcpy(bad.bytes + 16, "%s %d %s", 9);
  amdgpu_output_format(&bad.record, stdout);
  check_printed("(null) 0 (null)");
  bad.record.argument_count = UINT32_MAX;
  amdgpu_output_format(&bad.record, stdout);
  bad.record.argument_count = 1;
  memset(bad.bytes + 16, 'x', 16);
  amdgpu_output_format(&bad.record, stdout);
  check_printed("");
}

enum { LINES = 3000, PADDING = 1001 };

static void print_three_rings_full(void) {
  char padding[PADDING + 1] = "";
  memset(padding, '.', PADDING);
  for (uint64_t line = 0; line < LINES; line++)
    tomte_print("%5ld%s\n", (uint64_t[]){line, (uint64_t)padding});
}

static void check_more_than_the_ring_holds(void) {
  OK(run_kernel(print_three_rings_full, HSA_STATUS_SUCCESS));
  fflush(stdout);
  for (int line = 0; line < LINES; line++, checked_size += 6 + PADDING) {
    CHECK_EQUAL(atoi(printed + checked_size), line);
    CHECK_EQUAL(strspn(printed + checked_size + 5, "."), PADDING);
  }
  check_printed("");
}

static void print_done(void) { tomte_print("done", NULL); }

// A kernel is not complete while its output lies behind a record that another is still filling.
static void check_record_being_filled(struct device_output *ring) {
  const uint64_t size = 16;
  uint64_t position = __atomic_fetch_add(&ring->reserved, size, __ATOMIC_RELAXED);
  print_done();
  OK(plugin->mark(fixture.queue, ++fixture.sequence));
  CHECK(plugin->reached(fixture.queue) < fixture.sequence);
  check_printed("");
  ring->bytes[(position + 8) % DEVICE_OUTPUT_CAPACITY] = '>';
  ring->bytes[position % DEVICE_OUTPUT_CAPACITY] = size;
  CHECK_EQUAL(plugin->reached(fixture.queue), fixture.sequence);
  check_printed(">done");
}

static void *poll_once(void *unused) {
  CHECK(plugin->reached(fixture.queue) < fixture.sequence);
  return unused;
}

// A thread that polls is not held up by one that has locked stdout, and that one prints.
static void check_locked_stdout(void) {
  flockfile(stdout);
  print_done();
  OK(plugin->mark(fixture.queue, ++fixture.sequence));
  pthread_t poller;
  CHECK(pthread_create(&poller, NULL, poll_once, NULL) == 0);
  pthread_join(poller, NULL);
  CHECK_EQUAL(plugin->reached(fixture.queue), fixture.sequence);
  funlockfile(stdout);
  check_printed("done");
}

int main(void) {
  stdout = open_memstream(&printed, &printed_size);
  hsa_mock_set_kernel(run_body);
  fixture = set_up("kernels.so", (struct device_options){0});
  environment.output = plugin->output_ring(fixture.device);
  check_conversions();
  check_bad_records();
  check_more_than_the_ring_holds();
  check_record_being_filled(environment.output);
  check_locked_stdout();
  FAILS(run_kernel(print_done, HSA_STATUS_ERROR_EXCEPTION), "a kernel trapped");
  check_printed("done");
  tear_down(&fixture);
}
