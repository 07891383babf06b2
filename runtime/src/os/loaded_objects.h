// The program and its shared libraries, and their symbols, without the loader's lock.
//
// dlopen holds that lock while constructors run, and a constructor may be waiting for a team. So
// nothing that a construct can reach may call dlopen, dlsym or dladdr, which also clear dlerror.
// These functions take only the lock of dl_iterate_phdr, which the loader holds for a moment.
#pragma once

#include <link.h>
#include <stdbool.h>

typedef struct dl_phdr_info loaded_object;

// dl_iterate_phdr, except that fork waits for it.
int loaded_objects_iterate(int (*visit)(loaded_object *, size_t, void *), void *argument);
// Calls `visit` in the order of loading, until it returns true. Returns whether it did. No object
// goes away meanwhile, but another thread may be yet to relocate or initialise the last ones.
bool loaded_objects_visit(bool (*visit)(const loaded_object *object, void *argument),
                          void *argument);
// The same for those that the process started with. They are ready for use, and are never unloaded.
bool loaded_objects_visit_permanent(bool (*visit)(const loaded_object *object, void *argument),
                                    void *argument);
// False if no object holds `address`. `found` is valid for as long as the object stays loaded.
bool loaded_objects_find(const void *address, loaded_object *found);
// The first object of this library's namespace: the program, except under dlmopen.
loaded_object loaded_objects_first(void);

// Whether the calling thread is inside a visit. A signal handler that finds this true must not
// start another, which could wait for a lock that the interrupted code is just taking.
bool loaded_objects_are_being_visited(void);

bool loaded_object_holds(const loaded_object *object, const void *address);
bool loaded_object_is_program(const loaded_object *object);
// The function or variable that the object itself exports under `name`, or NULL.
void *loaded_object_symbol(const loaded_object *object, const char *name);
// Calls `visit` for each function or variable that the object needs from others, until it returns
// true. Until the first call of a lazily bound function, `address` is in the object itself.
bool loaded_object_visit_imports(const loaded_object *object,
                                 bool (*visit)(const char *name, const void *address,
                                               void *argument),
                                 void *argument);

// Fork handlers. A child in which another thread was visiting could never load a library again.
void loaded_objects_before_fork(void);
void loaded_objects_after_fork_in_parent(void);
void loaded_objects_after_fork_in_child(void);
