// A thread that ends the runtime's threads once nobody needs them. It exists only while there may
// be some: a program without nested teams whose threads all stay alive never has one.
#pragma once

#include <stdbool.h>

struct reaper_job {
  // Ends what has been idle since its last call, and returns whether to call it again.
  bool (*reap)(void);
  // Becomes an exit handler at the first request.
  void (*on_exit)(void);
};

void reaper_set_job(const struct reaper_job *new_job);

// Sees to it that `reap` is called at least once more. False if there is no thread to do it.
bool reaper_request(void);
// Ends the thread, and waits a while for those that it is ending.
void reaper_stop(void);

// In the child of a fork.
void reaper_forget(void);
