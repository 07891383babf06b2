// The streams' lines of the stall report.
#include "device/queue.h"
#include "tomte_inspector.h"

#include <inttypes.h>

#define READ(field) INSPECT(inspector, field)

// Its location, or NULL if it has finished.
static const char *latest_kernel(const struct inspector *inspector, const struct queue *queue) {
  return READ(queue->latest_sequence) > READ(queue->passed_mark) ? READ(queue->latest_location)
                                                                 : NULL;
}

static void report_stream(const struct inspector *inspector, const struct device *device,
                          const struct queue *queue) {
  uint64_t retired = READ(queue->retired);
  uint64_t unfinished = READ(queue->submitted) - retired;
  const char *location = latest_kernel(inspector, queue);
  if (!retired && !unfinished)
    return;
  char name[sizeof device->properties.name];
  inspect_text(inspector, device->properties.name, name, sizeof name);
  fprintf(inspector->out, "  stream %u of device %d (%s) ", READ(queue->index),
          READ(device->number), name);
  if (!unfinished) {
    fputs("is idle\n", inspector->out);
    return;
  }
  fprintf(inspector->out, "has %" PRIu64 " step%s to finish\n", unfinished,
          unfinished == 1 ? "" : "s");
  if (location) {
    fputs("    its latest kernel is at ", inspector->out);
    tomte_link_print_site(inspector, location, NULL);
    fputc('\n', inspector->out);
  }
}

void tomte_link_inspect_streams(const struct inspector *inspector) {
  const struct device *device;
  for (int number = 0; (device = device_inspect(inspector, number)); number++)
    for (unsigned index = 0; index < READ(device->queue_count); index++)
      report_stream(inspector, device, &READ(device->queues)[index]);
}
