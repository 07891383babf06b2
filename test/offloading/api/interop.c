// An interop object's properties and dependences. On NVIDIA, its stream takes the driver's calls.
// RUN: %compile -fopenmp-version=52
// RUN: %run %if nvptx || cuda-mock %{ cuda %}
#include "check.h"

#include <dlfcn.h>
#include <omp.h>
#include <string.h>
#include <unistd.h>

static void finish_late(void *done) {
  usleep(20000);
  *(int *)done = 1;
}

static void use_stream(omp_interop_t object) {
  int (*enqueue)(void *, void (*)(void *), void *) =
      dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuLaunchHostFunc");
  int code, done = 0;
  CHECK_EQUAL(omp_get_interop_int(object, omp_ipr_fr_id, &code), omp_ifr_cuda);
  CHECK(omp_get_interop_ptr(object, omp_ipr_device_context, &code));
  CHECK_EQUAL(enqueue(omp_get_interop_ptr(object, omp_ipr_targetsync, &code), finish_late, &done),
              0);
#pragma omp interop use(object)
  CHECK(done);
}

int main(int argc, char **argv) {
  int x = 0, code;
  omp_interop_t object = omp_interop_none;
  CHECK(!omp_get_interop_int(object, omp_ipr_device_num, &code) && code == omp_irc_empty);
#pragma omp target nowait map(x) depend(out : x)
  x++;
#pragma omp interop init(targetsync : object) depend(inout : x)
  CHECK(object != omp_interop_none && x == 1);

  CHECK(omp_get_interop_int(object, omp_ipr_device_num, &code) == 0 && code == omp_irc_success);
  CHECK(omp_get_interop_str(object, omp_ipr_vendor_name, &code) && code == omp_irc_success);
  CHECK(!omp_get_interop_ptr(object, omp_ipr_vendor_name, &code) && code == omp_irc_type_str);
  CHECK(!omp_get_interop_int(object, (omp_interop_property_t)0, &code) &&
        code == omp_irc_out_of_range);
  CHECK(strcmp(omp_get_interop_name(object, omp_ipr_targetsync), "targetsync") == 0);
  CHECK(strstr(omp_get_interop_rc_desc(object, omp_irc_empty), "omp_interop_none"));
  if (argc > 1 && strcmp(argv[1], "cuda") == 0)
    use_stream(object);

#pragma omp target nowait map(x) depend(out : x)
  x++;
#pragma omp interop destroy(object) depend(inout : x)
  CHECK(object == omp_interop_none && x == 2);
}
