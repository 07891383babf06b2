#include "engine.h"

#include <stdlib.h>
#include <unistd.h>

enum { MAX_HANDLERS = 4 };

static struct work *first, **last = &first;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static bool is_started, is_held;
static uint32_t faulted_gpus;
static unsigned seed;
static struct handler {
  hsa_amd_system_event_callback_t call;
  void *data;
} handlers[MAX_HANDLERS];
static int handler_count;

// Must see the packets of a lane in their order.
static bool may_start(const struct work *work, uint64_t look) {
  bool allowed = !(faulted_gpus & work->gpu->bit);
  struct lane *lane = work->lane;
  if (lane) {
    bool is_oldest = lane->look != look;
    lane->look = look;
    lane->is_blocked = is_oldest ? lane->is_stopped : lane->is_blocked || work->has_barrier_bit;
    allowed &= !lane->is_blocked;
    lane->is_blocked |= work->is_barrier_packet;
  }
  for (int index = 0; allowed && index < MAX_DEPENDENCES; index++)
    allowed = !work->dependences[index] || work->dependences[index]->value == 0;
  return allowed;
}

static struct work *take_any(void) {
  static uint64_t look;
  look++;
  struct work **chosen = NULL;
  int candidates = 0;
  for (struct work **link = &first; *link && !is_held; link = &(*link)->next)
    if (may_start(*link, look) && rand_r(&seed) % ++candidates == 0)
      chosen = link;
  if (!chosen)
    return NULL;
  struct work *work = *chosen;
  mock.counts.overtakings += work != first;
  if (!(*chosen = work->next))
    last = chosen;
  return work;
}

// Mostly short, so that long tests stay quick. Even no delay lets the host's threads in.
static void dawdle(void) {
  int microseconds = rand_r(&seed) % 16 == 0 ? rand_r(&seed) % 400 : 0;
  pthread_mutex_unlock(&mock.lock);
  if (microseconds)
    usleep(microseconds);
  pthread_mutex_lock(&mock.lock);
}

static void *run_engine(void *unused) {
  pthread_mutex_lock(&mock.lock);
  for (;; dawdle()) {
    struct work *work = take_any();
    if (!work) {
      pthread_cond_wait(&changed, &mock.lock);
      continue;
    }
    for (int index = 0; index < MAX_DEPENDENCES; index++)
      signal_stop_awaiting(work->dependences[index]);
    if (work->run(work))
      signal_fulfil(work->completion, true);
    mock.counts.pending--;
    free(work);
  }
  return unused;
}

void engine_submit(struct work *work) {
  if (!is_started) {
    const char *setting = getenv("HSA_MOCK_SEED");
    seed = setting ? atoi(setting) : 1;
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, run_engine, NULL) == 0, "cannot start a thread");
    pthread_detach(thread);
    is_started = true;
  }
  mock.counts.pending++;
  *last = work;
  last = &work->next;
  pthread_cond_signal(&changed);
}

void hsa_mock_hold(bool held) {
  ENTER();
  is_held = held;
  pthread_cond_signal(&changed);
}

hsa_status_t hsa_amd_register_system_event_handler(hsa_amd_system_event_callback_t callback,
                                                   void *data) {
  ENTER_OR_FAIL(HSA_STATUS_ERROR);
  REQUIRE(handler_count < MAX_HANDLERS, "so many handlers are not modelled");
  handlers[handler_count++] = (struct handler){callback, data};
  return HSA_STATUS_SUCCESS;
}

// The caller holds the lock once. The handlers run without it, as they would on ROCm's event
// thread.
bool engine_memory_fault(struct agent *gpu, uint64_t address) {
  faulted_gpus |= gpu->bit;
  mock.has_faulted = true;
  hsa_amd_event_t event = {
      .event_type = HSA_AMD_GPU_MEMORY_FAULT_EVENT,
      .memory_fault = {handle_of_agent(gpu), address, HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT}};
  int count = handler_count;
  pthread_mutex_unlock(&mock.lock);
  bool is_handled = false;
  for (int index = 0; index < count; index++)
    is_handled |= handlers[index].call(&event, handlers[index].data) == HSA_STATUS_SUCCESS;
  pthread_mutex_lock(&mock.lock);
  return is_handled;
}

bool hsa_mock_raise_memory_fault(uint64_t address) {
  ENTER();
  return engine_memory_fault(first_gpu(), address);
}
