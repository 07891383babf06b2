#include "mapping/reach.h"

#include "base/info.h"
#include "base/loaded_file.h"
#include "device/memory.h"
#include "device/registration.h"
#include "device/wait.h"

// The size of an item whose words are tried as pointers.
enum { LARGEST_SEARCHED = 256 };

// Bytes that data constructs have mapped. As in the table, a construct moves a count by one.
struct kept {
  struct range range;
  struct registration *registration;
  uint64_t count, last_construct;
};

// What one kernel needs.
struct registrations {
  LIST_FIELDS(struct registration *);
  struct areas areas;
};

// Guards the two below. It is also held while a kernel with registrations of its own runs. Those
// may cover memory that the program frees meanwhile, so no other construct may come to share them.
static pthread_mutex_t reach_lock = LOCK_INITIALIZER;
static struct range_tree kept_ranges;
static uint64_t construct_number;

static struct kept *first_kept(const char *begin, size_t size) {
  struct range *range =
      range_tree_overlap(&kept_ranges, (uintptr_t)begin, (uintptr_t)begin + larger(size, 1));
  return range ? CONTAINER_OF(range, struct kept, range) : NULL;
}

static bool is_kept(const char *begin, size_t size) {
  const struct kept *kept = first_kept(begin, size);
  return kept && kept->range.begin <= (uintptr_t)begin &&
         (uintptr_t)begin + size <= kept->range.end;
}

static bool is_in_place(const struct item *item) {
  return item->role == ITEM_STORAGE && !item->mapping;
}

static failure register_item(struct device *device, const struct item *item,
                             struct registration **registration) {
  *registration = NULL;
  failure failed = memory_is_on_device(device, item->begin)
                       ? NULL
                       : registration_take(device, item->begin, item->size, registration);
  return failed ? fail("the program requires unified_shared_memory, but device %d (%s) cannot "
                       "reach pageable host memory, and %s (%zu bytes at %p) cannot be registered "
                       "for it: %s",
                       device->number, device->properties.name, label_variable(item->name).text,
                       item->size, (void *)item->begin, failed)
                : NULL;
}

// An item that only overlaps what is kept is left to the kernels that name it.
static failure keep_item(struct device *device, const struct item *item) {
  struct kept *kept = first_kept(item->begin, item->size);
  if (!kept) {
    struct registration *registration;
    TRY(register_item(device, item, &registration));
    if (!registration)
      return NULL;
    kept = host_allocate(sizeof *kept);
    uintptr_t begin = (uintptr_t)item->begin;
    *kept =
        (struct kept){{.begin = begin, .end = begin + item->size}, .registration = registration};
    range_tree_insert(&kept_ranges, &kept->range);
  }
  kept->count += kept->last_construct != construct_number;
  kept->last_construct = construct_number;
  return NULL;
}

static void let_go_of_item(const struct item *item, bool deletes) {
  const char *end = item->begin + item->size;
  struct kept *kept;
  for (const char *from = item->begin; from < end && (kept = first_kept(from, end - from));) {
    from = (const char *)kept->range.end;
    kept->count = deletes ? 0 : kept->count - (kept->last_construct != construct_number);
    kept->last_construct = construct_number;
    if (!kept->count) {
      range_tree_remove(&kept_ranges, &kept->range);
      registration_release(kept->registration);
      free(kept);
    }
  }
}

failure reach_keep(struct device *device, const struct items *items) {
  failure failed = NULL;
  size_t done = 0;
  lock(&reach_lock);
  construct_number++;
  while (done < items->count &&
         !(is_in_place(&items->items[done]) && (failed = keep_item(device, &items->items[done]))))
    done++;
  construct_number++;
  while (failed && done-- > 0)
    if (is_in_place(&items->items[done]))
      let_go_of_item(&items->items[done], false);
  unlock(&reach_lock);
  return failed;
}

void reach_let_go(const struct items *items) {
  lock(&reach_lock);
  construct_number++;
  FOR_EACH(item, items) {
    if (item->role == ITEM_STORAGE)
      let_go_of_item(item, item->modifiers & MAP_DELETE);
  }
  unlock(&reach_lock);
}

// Nothing says how much of it the kernel will use, or that it will use any. So a failure is left to
// show as the kernel's fault, whose message names this cause.
static struct registration *register_area(struct device *device, struct area area) {
  struct registration *registration = NULL;
  (void)registration_take(device, (void *)area.begin, area.end - area.begin, &registration);
  return registration;
}

// This registration lasts, so it must end where the library does: the area may go on into memory
// that will be freed.
struct registration *reach_variable(struct device *device, const void *variable,
                                    struct areas *areas) {
  if (device->properties.reads_host_memory)
    return NULL;
  struct loaded_file file = loaded_file_of(variable);
  struct area area = areas_find(areas, variable);
  area.begin = larger(area.begin, file.begin);
  area.end = larger(smaller(area.end, file.end), area.begin);
  lock(&reach_lock);
  struct registration *registration = register_area(device, area);
  unlock(&reach_lock);
  return registration;
}

static void add_registration(struct registrations *registrations,
                             struct registration *registration) {
  if (registration)
    *APPEND(registrations) = registration;
}

// A pointer into memory that is in reach already is assumed not to be followed out of it.
static void follow_pointer(struct device *device, const char *pointer,
                           struct registrations *registrations) {
  if (pointer && !device->plugin->is_pinned(device->handle, pointer, 1) &&
      !memory_is_on_device(device, pointer))
    add_registration(registrations,
                     register_area(device, areas_find(&registrations->areas, pointer)));
}

// Nothing tells a pointer from a number, but few numbers lie where Linux puts data.
static void follow_word(struct device *device, const char *word,
                        struct registrations *registrations) {
  if ((uintptr_t)word >> 32 && !((uintptr_t)word >> 48))
    follow_pointer(device, word, registrations);
}

// A pointer variable that is mapped, or an object with pointer members.
static void follow_contents(struct device *device, const struct item *item,
                            struct registrations *registrations) {
  if (!(item->modifiers & MAP_TO) || item->size > LARGEST_SEARCHED ||
      (uintptr_t)item->begin % sizeof(void *))
    return;
  char *const *words = (char *const *)item->begin;
  for (size_t index = 0; index < item->size / sizeof *words; index++)
    follow_word(device, words[index], registrations);
}

static bool refers_to_host_memory(const struct item *item) {
  return !item->mapping && (item->role == ITEM_POINTER || item->role == ITEM_LOOKUP ||
                            (item->role == ITEM_PRIVATE && item->pointer));
}

// Storage comes first, so that pointers into it need nothing more. An item is searched for pointers
// only if it had to be registered, since an earlier kernel may still be writing any other.
static failure register_for_kernel(struct device *device, const struct items *items,
                                   struct registrations *registrations) {
  LIST(const struct item *) registered = {0};
  failure failed = NULL;
  FOR_EACH(item, items) {
    struct registration *registration = NULL;
    if (!failed && is_in_place(item) && !is_kept(item->begin, item->size))
      failed = register_item(device, item, &registration);
    add_registration(registrations, registration);
    if (registration)
      *APPEND(&registered) = item;
  }
  for (size_t index = 0; index < registered.count && !failed; index++)
    follow_contents(device, registered.items[index], registrations);
  free((void *)registered.items);
  TRY(failed);
  FOR_EACH(item, items) {
    if (item->role == ITEM_LITERAL)
      follow_word(device, item->base, registrations);
    else if (refers_to_host_memory(item))
      follow_pointer(device, item->begin, registrations);
  }
  return NULL;
}

failure reach_around_kernel(struct batch *batch, const struct items *items,
                            failure (*launch)(void *), void *argument) {
  struct registrations registrations = {0};
  lock(&reach_lock);
  failure failed = register_for_kernel(batch->device, items, &registrations);
  areas_release(&registrations.areas);
  if (!registrations.count) {
    unlock(&reach_lock);
    return failed ? failed : launch(argument);
  }
  if (!failed && !(failed = launch(argument)))
    wait_for_ticket(batch->ticket);
  FOR_EACH(registration, &registrations) { registration_release(*registration); }
  unlock(&reach_lock);
  free(registrations.items);
  return failed;
}
