// Two events around a kernel are further apart than its start and its end. The difference is
// measured once for each device, as the time between two around a kernel that returns at once. On
// an H200, what is then left agrees with CUPTI's times.
#include "cuda/delay.h"

#include "base/basics.h"
#include "cuda/module.h"
#include "cuda/stamp.h"
#include "cuda/stream.h"

enum {
  DELAY_CYCLES = 30000, // 15 to 20 µs
  TRIALS = 5,
};

static const char source[] = ".version 6.0\n"
                             ".target sm_50\n"
                             ".address_size 64\n"
                             ".visible .entry tomte_delay(.param .u64 cycles) {\n"
                             "  .reg .u64 %end, %now;\n"
                             "  .reg .pred %is_early;\n"
                             "  ld.param.u64 %end, [cycles];\n"
                             "  mov.u64 %now, %clock64;\n"
                             "  add.u64 %end, %end, %now;\n"
                             "again:\n"
                             "  mov.u64 %now, %clock64;\n"
                             "  setp.lt.u64 %is_early, %now, %end;\n"
                             "  @%is_early bra again;\n"
                             "  ret;\n"
                             "}\n";

static plugin_error spin(struct plugin_queue *queue, uint64_t cycles) {
  struct cuda_kernel kernel = {.function = cuda_queue_device(queue)->delay.kernel};
  return cuda_launch(queue, &(struct plugin_launch){(struct plugin_kernel *)&kernel,
                                                    (void *[]){(void *)cycles}, 1,
                                                    .teams = {1, 1, 1}, .threads = {1, 1, 1}});
}

static plugin_error time_empty_kernel(struct plugin_queue *queue, int64_t *ns) {
  struct plugin_stamp *stamps[2];
  int64_t times_ns[2] = {0};
  TRY(spin(queue, DELAY_CYCLES));
  TRY(cuda_stamp(queue, &stamps[0]));
  plugin_error error = spin(queue, 0) ?: cuda_stamp(queue, &stamps[1]);
  error = cuda_read_stamps((struct plugin_device *)cuda_queue_device(queue), stamps, error ? 1 : 2,
                           times_ns)
              ?: error;
  *ns = times_ns[1] - times_ns[0];
  return error;
}

// On a stream of its own, since the caller's may be held up for any time.
static plugin_error calibrate(struct cuda_device *device) {
  struct plugin_queue *queue;
  TRY(cuda_create_queue((struct plugin_device *)device, &queue));
  size_t shortest_ns = SIZE_MAX;
  plugin_error error = NULL;
  for (int trial = 0; trial < TRIALS && !error; trial++) {
    int64_t ns = 0;
    error = time_empty_kernel(queue, &ns);
    shortest_ns = smaller(shortest_ns, ns);
  }
  cuda_destroy_queue(queue);
  device->delay.excess_ns = (int64_t)shortest_ns;
  return error;
}

plugin_error cuda_prepare_delay(struct plugin_device *handle) {
  struct cuda_device *device = (struct cuda_device *)handle;
  IN_CONTEXT(device);
  BESIDE_CAPTURES();
  if (device->delay.kernel)
    return NULL;
  CUmodule module;
  CUfunction kernel;
  TRY(CUDA(cuModuleLoadData, &module, source));
  device->delay.module = module;
  TRY(CUDA(cuModuleGetFunction, &kernel, module, "tomte_delay"));
  device->delay.kernel = kernel;
  return calibrate(device);
}

plugin_error cuda_delay(struct plugin_queue *queue, int64_t *excess_ns) {
  *excess_ns = cuda_queue_device(queue)->delay.excess_ns;
  return spin(queue, DELAY_CYCLES);
}

void cuda_release_delay(struct cuda_device *device) {
  IN_CONTEXT(device);
  BESIDE_CAPTURES();
  if (device->delay.module)
    driver.cuModuleUnload(device->delay.module);
}
