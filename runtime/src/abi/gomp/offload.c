// The registration of gcc's images, and the target tasks that libomptarget makes for its
// constructs.
#include "abi/gomp/gomp.h"
#include "base/message.h"
#include "os/gcc_images.h"
#include "task/submit.h"
#include "task/target.h"

#include <string.h>

EXPORT void GOMP_offload_register_ver(unsigned version, const void *host_table, int type,
                                      const void *image) {
  settings_load();
  const char *reason = gcc_images_load_front_end();
  if (reason)
    message_warn(NULL,
                 "gcc's target regions need Tomte's libomptarget, and will run on the host: %s",
                 reason);
  else
    gcc_images_front_end()->register_image(version, host_table, type, image);
}

EXPORT void GOMP_offload_unregister_ver(UNUSED unsigned version, UNUSED const void *host_table,
                                        UNUSED int type, const void *image) {
  if (gcc_images_front_end())
    gcc_images_front_end()->unregister_image(image);
}

// The forms of gcc 5.
EXPORT void GOMP_offload_register(const void *host_table, int type, const void *image) {
  GOMP_offload_register_ver(0, host_table, type, image);
}

EXPORT void GOMP_offload_unregister(const void *host_table, int type, const void *image) {
  GOMP_offload_unregister_ver(0, host_table, type, image);
}

void *tomte_link_create_gcc_task(void (*body)(void *data), size_t bytes) {
  struct task *task =
      task_create(thread_current(), 0, (union task_entry){.plain = body}, bytes, sizeof(void *));
  OBSERVE_TASK(task, tool_task_declare(task, ompt_task_target));
  return task->data;
}

// The body reads variables on its creator's stack. Unless it has done so by the time it is
// submitted, the creator waits for it, through an extra dependence that no other task has.
static void submit_until_stack_is_read(struct thread *thread, struct task *task,
                                       struct dependence_list given,
                                       const atomic_bool *has_read_stack) {
  struct dependence own = {task, DEPEND_OUT};
  struct dependence_buffer buffer;
  struct dependence *all = dependence_buffer_open(&buffer, given.count + 1);
  memcpy(all, given.items, given.count * sizeof *all);
  all[given.count] = own;
  submit_general(thread, task, (struct dependence_list){all, given.count + 1}, false);
  dependence_buffer_close(&buffer);
  if (!atomic_load_explicit(has_read_stack, memory_order_acquire))
    submit_empty(thread, (struct dependence_list){&own, 1}, true);
}

void tomte_link_submit_gcc_task(void *data, int device, const struct gcc_construct *construct,
                                const atomic_bool *has_read_stack) {
  struct task *task = task_of_data(data);
  if (construct->nowait)
    target_mark(task, device, BODY_ONLY_SUBMITS);
  struct dependence_buffer buffer;
  struct dependence_list dependences = gomp_decode_dependences(&buffer, construct->depend);
  if (has_read_stack)
    submit_until_stack_is_read(thread_self, task, dependences, has_read_stack);
  else
    submit_general(thread_self, task, dependences, !construct->nowait);
  dependence_buffer_close(&buffer);
}
