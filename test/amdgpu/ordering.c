// Random copies, kernels and waits on several queues give what they would in order, although the
// mock runs them in any order that their signals and barriers allow.
// RUN: %code-object-22 -mcpu=gfx90a -o kernels.so
// RUN: %compile
// RUN: env HSA_MOCK_SEED=1 %run 1
// RUN: env HSA_MOCK_SEED=2 HSA_ENABLE_SDMA=0 %run 2
#include "amdgpu/library.h"
#include "fixture.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { QUEUES = 4, CELLS = 6, OPERATIONS = 1000 };
enum { KERNEL_BACKLOG = 500, COPY_BACKLOG = 1200, WIDE_ARGUMENTS = 259 };

static struct fixture fixture;
static struct plugin_kernel *kernel;

// Any two updates give another value in the other order.
static uint64_t update(uint64_t cell, uint64_t value) { return cell * 31 + value; }

static hsa_status_t run_update(const char *name, const hsa_kernel_dispatch_packet_t *packet) {
  const uint64_t *arguments = packet->kernarg_address;
  uint64_t *cell = (uint64_t *)arguments[1];
  *cell = update(*cell, arguments[2]);
  return HSA_STATUS_SUCCESS;
}

// One thread adds to each queue. A cell's lock stands for libomptarget's mapping table.
static struct plugin_queue *queues[QUEUES];
static struct cell {
  pthread_mutex_t lock;
  uint64_t *on_device;
  uint64_t expected;
  int queue; // of its last use
  uint64_t sequence;
} cells[CELLS];
static unsigned first_seed;

static void add_operation(struct plugin_queue *queue, struct cell *cell, unsigned *seed,
                          uint64_t *staged, uint64_t *expected) {
  *staged = *expected = rand_r(seed);
  switch (rand_r(seed) % 8) {
  case 0:
    OK(copy(queue, COPY_TO_DEVICE, cell->on_device, staged, sizeof *staged));
    cell->expected = *staged;
    break;
  case 1 ... 3:
    OK(copy(queue, COPY_TO_HOST, staged, cell->on_device, sizeof *staged));
    *expected = cell->expected;
    break;
  default:
    OK(launch_plain(queue, kernel, cell->on_device, *staged));
    cell->expected = update(cell->expected, *staged);
  }
}

static void *submit(void *argument) {
  int own = (int)(intptr_t)argument;
  unsigned seed = first_seed * QUEUES + own;
  uint64_t *staged = allocate(&fixture, MEMORY_PINNED, OPERATIONS * sizeof *staged);
  uint64_t expected[OPERATIONS];
  int verified = 0;
  for (int index = 0; index < OPERATIONS; index++) {
    struct cell *cell = &cells[rand_r(&seed) % CELLS];
    uint64_t sequence = 10 * (uint64_t)(index + 1);
    pthread_mutex_lock(&cell->lock);
    if (cell->queue != own)
      OK(plugin->follow(queues[own], queues[cell->queue], cell->sequence));
    add_operation(queues[own], cell, &seed, &staged[index], &expected[index]);
    OK(plugin->mark(queues[own], sequence));
    cell->queue = own;
    cell->sequence = sequence - rand_r(&seed) % 10;
    pthread_mutex_unlock(&cell->lock);

    (void)plugin->reached(queues[rand_r(&seed) % QUEUES]);
    if (index + 1 == OPERATIONS || rand_r(&seed) % 40 == 0)
      OK(wait_for(queues[own], sequence));
    for (; 10 * (uint64_t)verified < plugin->reached(queues[own]); verified++)
      CHECK_EQUAL(staged[verified], expected[verified]);
  }
  CHECK_EQUAL(verified, OPERATIONS);
  plugin->release(fixture.device, MEMORY_PINNED, staged);
  return NULL;
}

static void check_random_operations(void) {
  uint64_t *zeros = allocate_filled(&fixture, 0, 4096);
  uint64_t *memory = allocate(&fixture, MEMORY_DEVICE, 4096);
  OK(copy(fixture.queue, COPY_TO_DEVICE, memory, zeros, 4096));
  OK(finish(&fixture));
  for (int index = 0; index < CELLS; index++)
    cells[index] = (struct cell){.lock = PTHREAD_MUTEX_INITIALIZER, .on_device = &memory[index]};
  pthread_t threads[QUEUES];
  for (int index = 0; index < QUEUES; index++)
    OK(plugin->create_queue(fixture.device, &queues[index]));
  for (intptr_t index = 0; index < QUEUES; index++)
    CHECK(pthread_create(&threads[index], NULL, submit, (void *)index) == 0);
  for (int index = 0; index < QUEUES; index++)
    pthread_join(threads[index], NULL);
  for (int index = 0; index < QUEUES; index++)
    plugin->destroy_queue(queues[index]);
  CHECK(hsa_mock_counts().overtakings > 0);
  // Signals are used again: there are fewer than half as many as there were operations.
  CHECK(hsa_mock_counts().signals < QUEUES * OPERATIONS / 2);
  plugin->release(fixture.device, MEMORY_PINNED, zeros);
  plugin->release(fixture.device, MEMORY_DEVICE, memory);
}

static void check_marks(void) {
  uint64_t *cell = allocate_filled(&fixture, 0, sizeof *cell);
  uint64_t before = fixture.sequence;
  hsa_mock_hold(true);
  OK(copy(fixture.queue, COPY_ON_DEVICE, cell, cell, 0));
  OK(plugin->mark(fixture.queue, before + 1));
  CHECK_EQUAL(plugin->reached(fixture.queue), before + 1);
  OK(launch_plain(fixture.queue, kernel, cell, 5));
  OK(plugin->mark(fixture.queue, before + 2));
  OK(plugin->mark(fixture.queue, fixture.sequence += 7));
  CHECK_EQUAL(plugin->reached(fixture.queue), before + 1);
  hsa_mock_hold(false);
  OK(wait_for(fixture.queue, before + 2));
  CHECK_EQUAL(plugin->reached(fixture.queue), before + 7);
  CHECK_EQUAL(*cell, 5);
  plugin->release(fixture.device, MEMORY_PINNED, cell);
}

static void put_foreign_packet(const hsa_queue_t *lent, hsa_signal_t done) {
  uint64_t index = hsa_queue_add_write_index_relaxed(lent, 1);
  while (index - hsa_queue_load_read_index_scacquire(lent) >= lent->size)
    usleep(20);
  ((hsa_barrier_and_packet_t *)lent->base_address)[index % lent->size] =
      (hsa_barrier_and_packet_t){.header = HSA_PACKET_TYPE_BARRIER_AND, .completion_signal = done};
  hsa_signal_store_screlease(lent->doorbell_signal, (hsa_signal_value_t)index);
}

// A mark waits for a packet that the program has put in the queue through interop.
static void check_foreign_packet(void) {
  struct plugin_queue *queue;
  OK(plugin->create_queue(fixture.device, &queue));
  hsa_queue_t *lent = plugin->native_queue(queue);
  hsa_signal_t done;
  hsa_amd_signal_create(1, 0, NULL, 0, &done);
  hsa_mock_hold(true);
  put_foreign_packet(lent, done);
  OK(plugin->mark(queue, 1));
  CHECK_EQUAL(plugin->reached(queue), 0);
  hsa_mock_hold(false);
  OK(wait_for(queue, 1));
  CHECK_EQUAL(hsa_signal_load_scacquire(done), 0);
  hsa_signal_destroy(done);
  plugin->destroy_queue(queue);
}

static void check_fill(size_t size, uint8_t value) {
  uint8_t *on_device = allocate(&fixture, MEMORY_DEVICE, size + 2);
  uint8_t *pinned = allocate_filled(&fixture, 7, size + 2);
  OK(copy(fixture.queue, COPY_TO_DEVICE, on_device, pinned, size + 2));
  OK(plugin->fill(fixture.queue, on_device + 1, value, size));
  OK(copy(fixture.queue, COPY_TO_HOST, pinned, on_device, size + 2));
  OK(finish(&fixture));
  for (size_t index = 0; index < size + 2; index++)
    CHECK_EQUAL(pinned[index], index == 0 || index > size ? 7 : value);
  plugin->release(fixture.device, MEMORY_DEVICE, on_device);
  plugin->release(fixture.device, MEMORY_PINNED, pinned);
}

static atomic_int added;

// Lets the mock go once the submitter has stopped getting on.
static void *release_when_stuck(void *unused) {
  int seen = -1;
  for (; seen != added; usleep(20000))
    seen = added;
  hsa_mock_hold(false);
  return (void *)(intptr_t)seen;
}

static pthread_t hold_until_stuck(void) {
  pthread_t releaser;
  added = 0;
  hsa_mock_hold(true);
  CHECK(pthread_create(&releaser, NULL, release_when_stuck, NULL) == 0);
  return releaser;
}

static void check_was_held_back(pthread_t releaser) {
  void *added_by_then;
  pthread_join(releaser, &added_by_then);
  CHECK((intptr_t)added_by_then < added);
}

// With few arguments the packets run out first, and with many the kernarg ring does.
static void check_too_many_kernels(const char *name, uint32_t argument_count) {
  uint64_t *cell = allocate_filled(&fixture, 0, sizeof *cell);
  uint64_t expected = 0;
  void *arguments[WIDE_ARGUMENTS] = {NULL, cell};
  struct plugin_launch launch = launch_of(kernel_named(&fixture, name), arguments);
  launch.argument_count = argument_count;
  pthread_t releaser = hold_until_stuck();
  for (intptr_t index = 0; index < KERNEL_BACKLOG; index++, added++) {
    arguments[2] = (void *)index;
    OK(plugin->launch(fixture.queue, &launch));
    expected = update(expected, index);
  }
  OK(finish(&fixture));
  check_was_held_back(releaser);
  CHECK_EQUAL(*cell, expected);
  plugin->release(fixture.device, MEMORY_PINNED, cell);
}

static uint64_t reserve_after_the_program(const hsa_queue_t *queue, uint64_t count) {
  for (; added < (int)queue->size; added++)
    put_foreign_packet(queue, (hsa_signal_t){0});
  return hsa_queue_add_write_index_relaxed(queue, count);
}

// The program fills a lent queue at the last moment before the plugin takes a slot.
static void check_foreign_producer(void) {
  struct plugin_queue *queue;
  OK(plugin->create_queue(fixture.device, &queue));
  CHECK(plugin->native_queue(queue));
  hsa.queue_add_write_index_relaxed = reserve_after_the_program;
  pthread_t releaser = hold_until_stuck();
  OK(plugin->mark(queue, 1));
  hsa.queue_add_write_index_relaxed = hsa_queue_add_write_index_relaxed;
  OK(wait_for(queue, 1));
  pthread_join(releaser, NULL);
  CHECK_EQUAL(hsa_mock_counts().pending, 0);
  plugin->destroy_queue(queue);
}

// With small copies the steps run out first, and with large ones the runtime's room for them does.
static void check_too_many_copies(size_t size, int count) {
  uint8_t *bytes = allocate_filled(&fixture, 0, (count + 1) * size);
  bytes[0] = 9;
  pthread_t releaser = hold_until_stuck();
  for (int index = 0; index < count; index++, added++)
    OK(copy(fixture.queue, COPY_TO_HOST, &bytes[(index + 1) * size], &bytes[index * size], size));
  OK(finish(&fixture));
  check_was_held_back(releaser);
  CHECK_EQUAL(bytes[count * size], 9);
  plugin->release(fixture.device, MEMORY_PINNED, bytes);
}

int main(int argc, char **argv) {
  first_seed = atoi(argv[1]);
  hsa_mock_set_kernel(run_update);
  fixture = set_up("kernels.so", (struct device_options){0});
  kernel = kernel_named(&fixture, "hidden");
  check_marks();
  check_foreign_packet();
  check_foreign_producer();
  const size_t sizes[] = {0, 1, 256, 257, 512, 100003};
  for (int index = 0; index < 6; index++)
    check_fill(sizes[index], 51 * index);
  check_random_operations();
  check_too_many_kernels("hidden", 3);
  check_too_many_kernels("wide", WIDE_ARGUMENTS);
  check_too_many_copies(1, COPY_BACKLOG);
  check_too_many_copies(1 << 20, 34);
  tear_down(&fixture);
  check_nothing_is_left();
}
