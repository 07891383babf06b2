// A delay keeps the stream busy while the host adds an event, the work and another event. The two
// events are still further apart than the work's start and end. The difference is measured once for
// each device: around a kernel that returns at once, and for a copy engine around nothing. On an
// H100, what is then left agrees with CUPTI's times.
#include "cuda/delay.h"

#include "base/basics.h"
#include "cuda/stamp.h"
#include "cuda/stream.h"

enum {
  DELAY_CYCLES = 30000, // 15 to 20 µs
  // The driver sends small uploads among the commands, with no copy engine: up to the first size on
  // an idle stream, but only below the second behind a kernel such as the delay.
  LARGEST_UPLOAD_AMONG_COMMANDS = 24 * KIB,
  SMALLEST_UPLOAD_BY_ENGINE = KIB + 1,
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

static plugin_error time_nothing(struct plugin_queue *queue, bool in_kernel, int64_t *shortest_ns) {
  struct plugin_stamp *stamps[2];
  int64_t times_ns[2] = {0};
  TRY(spin(queue, DELAY_CYCLES));
  TRY(cuda_stamp(queue, &stamps[0]));
  plugin_error error = (in_kernel ? spin(queue, 0) : NULL) ?: cuda_stamp(queue, &stamps[1]);
  error = cuda_read_stamps((struct plugin_device *)cuda_queue_device(queue), stamps, error ? 1 : 2,
                           times_ns)
              ?: error;
  *shortest_ns = (int64_t)smaller(*shortest_ns, times_ns[1] - times_ns[0]);
  return error;
}

// On a stream of its own, since the caller's may be held up for any time.
static plugin_error calibrate(struct cuda_device *device) {
  struct plugin_queue *queue;
  TRY(cuda_create_queue((struct plugin_device *)device, &queue));
  struct cuda_delay *delay = &device->delay;
  delay->kernel_excess_ns = delay->engine_excess_ns = INT64_MAX;
  plugin_error error = NULL;
  for (int trial = 0; trial < TRIALS && !error; trial++)
    error = time_nothing(queue, true, &delay->kernel_excess_ns)
                ?: time_nothing(queue, false, &delay->engine_excess_ns);
  cuda_destroy_queue(queue);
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

static bool goes_by_engine(const struct plugin_copy *copy) {
  return copy && copy->rows <= 1 &&
         (copy->direction == COPY_TO_HOST ||
          (copy->direction == COPY_TO_DEVICE && copy->size >= SMALLEST_UPLOAD_BY_ENGINE));
}

// Without the delay, a small upload would not have waited for an engine to start. On an H100 that
// start and the engine's events together take as long as the events around a kernel.
static int64_t excess_on_engine(const struct cuda_delay *delay, const struct plugin_copy *copy) {
  bool is_diverted =
      copy->direction == COPY_TO_DEVICE && copy->size <= LARGEST_UPLOAD_AMONG_COMMANDS;
  return is_diverted ? delay->kernel_excess_ns : delay->engine_excess_ns;
}

// A stream takes 2 to 9 µs to pass from kernels to a copy engine. So the start of the copy is made
// once more beforehand, which changes nothing, and the event follows that on the engine. It is as
// short as can be, since the copy then finds those bytes in the GPU's cache.
void delay_and_note(struct plugin_queue *queue, struct plugin_stamp *stamp,
                    const struct plugin_copy *copy) {
  const struct cuda_delay *delay = &cuda_queue_device(queue)->delay;
  if (spin(queue, DELAY_CYCLES))
    return;
  if (!goes_by_engine(copy)) {
    stamp_note(queue, stamp, delay->kernel_excess_ns);
    return;
  }
  struct plugin_copy lead_in = *copy;
  lead_in.size =
      smaller(copy->size, copy->direction == COPY_TO_HOST ? 1 : SMALLEST_UPLOAD_BY_ENGINE);
  if (!cuda_copy(queue, &lead_in))
    stamp_note(queue, stamp, excess_on_engine(delay, copy));
}

void cuda_release_delay(struct cuda_device *device) {
  IN_CONTEXT(device);
  BESIDE_CAPTURES();
  if (device->delay.module)
    driver.cuModuleUnload(device->delay.module);
}
