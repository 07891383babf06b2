// A driver that starts late still shuts down after the program's earlier exit handlers.
// RUN: cc -DDRIVER -shared -fPIC -Wl,-z,now,-z,relro %s -o driver.so
// RUN: %compile
// RUN: %run | FileCheck %s
// CHECK: exit handler
// CHECK-NEXT: second of the driver
// CHECK-NEXT: first of the driver
// CHECK-NOT: driver
#include <stdio.h>
#include <stdlib.h>

#ifdef DRIVER
static void first(void) { puts("first of the driver"); }
static void second(void) { puts("second of the driver"); }
int start(void) { return atexit(first) || atexit(second); }
#else
#include "check.h"
#include "driver_library.h"

#include <dlfcn.h>

static void handler(void) { puts("exit handler"); }

int main(void) {
  CHECK(!atexit(handler));
  void *driver = driver_library_open("./driver.so");
  CHECK(driver);
  CHECK(!((int (*)(void))dlsym(driver, "start"))());
}
#endif
