// Asks libc to tell us of forks, of the ends of threads, and of the exit.
#pragma once

struct process_hooks {
  void (*before_fork)(void);
  void (*after_fork_in_parent)(void);
  void (*after_fork_in_child)(void);
  void (*on_thread_end)(void *argument);
};

// Once. Under dlmopen it takes the loader's lock, so the library's constructor is the place for it.
void process_hooks_install(const struct process_hooks *hooks);
// Has on_thread_end called with `argument` as the calling thread ends.
void process_hooks_watch_thread(void *argument);

// For the library's constructor. If that runs on the main thread, `handler` is called when that
// thread calls exit, before all exit handlers and static destructors.
void process_hooks_watch_main_exit(void (*handler)(void *unused));
