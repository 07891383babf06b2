// A driver that starts late still shuts down after the program's earlier exit handlers, however it
// imports __cxa_atexit. Afterwards its memory is as it was.
// RUN: cc -D_GNU_SOURCE -DDRIVER -shared -fPIC -Wl,-z,now,-z,relro %s -o now.so
// RUN: cc -D_GNU_SOURCE -DDRIVER -shared -fPIC -Wl,-z,lazy %s -o lazy.so
// RUN: cc -D_GNU_SOURCE -DDRIVER -shared -fPIC -fno-plt -Wl,-z,relro %s -o no_plt.so
// RUN: cc -D_GNU_SOURCE -DDRIVER -DNO_IMPORT -shared -fPIC %s -o no_import.so
// RUN: %compile
// RUN: for driver in now lazy no_plt; do %run ./$driver.so 2>&1 | FileCheck %s || exit; done
// RUN: env OMP_TARGET_OFFLOAD=disabled %run ./now.so 2>&1 | FileCheck %s --check-prefix=DISABLED
// RUN: %run ./no_import.so 2>&1 | FileCheck %s --check-prefix=LOUD
// CHECK-NOT: warning
// CHECK: registered after the start
// CHECK-NEXT: exit handler
// CHECK-NEXT: second of the driver
// CHECK-NEXT: first of the driver
// CHECK-NOT: driver
// DISABLED: first of the driver
// DISABLED-NEXT: exit handler
// LOUD: warning: ./no_import.so may shut down before {{.*}} does not import __cxa_atexit
#include <stdio.h>
#include <stdlib.h>

#ifdef DRIVER
#ifdef NO_IMPORT
#define atexit(handler) ((handler) == NULL)
#else
int __cxa_atexit(void (*)(void), void *, void *);
#define atexit(handler) __cxa_atexit(handler, NULL, NULL)
#endif
static void first(void) { puts("first of the driver"); }
static void second(void) { puts("second of the driver"); }
static void third(void) { puts("registered after the start"); }
int start(void) { return atexit(first) || atexit(second); }
int carry_on(void) { return atexit(third); }
#else
#include "check.h"
#include "driver_library.h"

#include <dlfcn.h>
#include <string.h>

static int (*start)(void), (*carry_on)(void);
static size_t writable_at_load;

static size_t writable_bytes_of_driver(void) {
  Dl_info driver;
  CHECK(dladdr((void *)start, &driver));
  FILE *maps = fopen("/proc/self/maps", "r");
  size_t bytes = 0;
  for (char line[4096], *rest; fgets(line, sizeof line, maps);)
    if (strstr(line, driver.dli_fname + 1) && strstr(line, " rw")) {
      size_t begin = strtoul(line, &rest, 16);
      bytes += strtoul(rest + 1, NULL, 16) - begin;
    }
  fclose(maps);
  return bytes;
}

static plugin_error find_functions(void *handle) {
  start = (int (*)(void))dlsym(handle, "start");
  carry_on = (int (*)(void))dlsym(handle, "carry_on");
  writable_at_load = writable_bytes_of_driver();
  return NULL;
}

static plugin_error start_driver(void) { return start() ? "the driver did not start" : NULL; }

static void handler(void) { puts("exit handler"); }

int main(int argc, char **argv) {
  static struct driver_library library = {.find_functions = find_functions,
                                          .lock = PTHREAD_MUTEX_INITIALIZER};
  library.name = argv[argc - 1];
  CHECK(!atexit(handler));
  driver_library_expect_use(&library);
  CHECK(!driver_library_start(&library, start_driver));
  CHECK(!carry_on());
  CHECK(writable_at_load > 0);
  CHECK_EQUAL(writable_bytes_of_driver(), writable_at_load);
}
#endif
