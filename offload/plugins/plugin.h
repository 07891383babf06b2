// What libomptarget asks of a kind of device: mechanism only. Which queue, staging buffer, block of
// memory or grid to use is decided once, in offload/src, for all plugins.
//
// Any function may be called from any thread. Calls that add work to one queue never overlap, but
// `reached`, `inquire`, `check`, and `follow` naming that queue as `other`, may run beside them.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// NULL for success. Otherwise text that names the driver call and its answer, valid until the
// thread's next failure.
typedef const char *plugin_error;
__attribute__((format(printf, 1, 2))) plugin_error plugin_fail(const char *format, ...);

// Returns from the calling function if `step`, a plugin_error, is an error.
#define TRY(step)                                                                                  \
  do {                                                                                             \
    plugin_error step_error = (step);                                                              \
    if (step_error)                                                                                \
      return step_error;                                                                           \
  } while (0)

// Handles. Each plugin casts them to records of its own.
struct plugin_device;
struct plugin_image;
struct plugin_kernel;
struct plugin_queue;
struct plugin_stamp;

struct device_properties {
  char name[96];         // "NVIDIA H100 80GB HBM3"
  char architecture[64]; // "sm_90", "gfx90a:xnack-"
  char uid[48];          // the same in every process, as the vendor's tools print it; or empty
  size_t memory_bytes;
  size_t shared_bytes_per_team; // static and dynamic together
  uint64_t clock_hertz;         // of the clock that kernels read for omp_get_wtime
  uint32_t multiprocessors;
  uint32_t threads_per_multiprocessor; // at most
  uint32_t warp_size;
  uint32_t max_threads; // in a team
  uint32_t max_teams;
  uint32_t max_queues;          // how many are worth having
  bool reads_host_memory;       // kernels can use any host address
  bool reads_registered_memory; // kernels can use memory after `pin`, at its host address
  // The host may not touch MEMORY_SHARED while any kernel of the device may be running.
  bool takes_shared_memory_from_host;
  // Every mark is a light one, about which `reached` inquires. After a fault it learns no more.
  bool has_only_light_marks;
};

struct device_options {
  size_t stack_bytes, heap_bytes; // 0 leaves the driver's default
  bool is_observed;               // by a tool, which may want to read the images' files
};

struct kernel_properties {
  uint32_t max_threads; // exact, and not rounded to a power of two
  uint32_t registers;   // per thread, for messages
  size_t static_shared_bytes;
  bool may_print; // need be set only by a plugin with `may_have_other_users` or `launch_several`
  uint32_t local_bytes; // per thread, for tools: spilled registers, and arrays on the stack
};

enum memory_kind {
  MEMORY_DEVICE,
  MEMORY_PINNED, // host memory that copies and kernels can reach
  MEMORY_SHARED, // one address for host and device, which may migrate
};

// In COPY_TO_DEVICE and COPY_TO_HOST the host side is always pinned.
enum copy_direction { COPY_TO_DEVICE, COPY_TO_HOST, COPY_ON_DEVICE, COPY_FROM_PEER };

// `rows` runs of `size` bytes. The pitches matter only if there are several.
struct plugin_copy {
  enum copy_direction direction;
  void *to;
  const void *from;
  size_t size;
  size_t rows, to_pitch, from_pitch;
  struct plugin_device *peer; // for COPY_FROM_PEER, the device that holds `from`
};

// One of the pieces of a `copy_list`. The fields mean what they do in a plugin_copy.
struct plugin_piece {
  void *to;
  const void *from;
  size_t size, rows, to_pitch, from_pitch;
};

static inline struct plugin_copy plugin_copy_of(enum copy_direction direction,
                                                const struct plugin_piece *piece) {
  return (struct plugin_copy){direction,   piece->to,       piece->from,       piece->size,
                              piece->rows, piece->to_pitch, piece->from_pitch, NULL};
}

struct plugin_launch {
  struct plugin_kernel *kernel;
  // All the kernel's parameters in order, eight bytes each. Any that a compiler hides from the
  // programmer are the caller's to put in place. Not needed after the call.
  void **arguments;
  uint32_t argument_count;
  uint32_t teams[3];
  uint32_t threads[3]; // on the host processor threads[0] is the thread limit, or 0
  uint32_t dynamic_shared_bytes;
  uint32_t thread_limit;     // of a team, or 0; only gcc's front end uses it
  uint32_t extra_iterations; // of each thread; for the caller to put in a hidden parameter
  int device_number;
  bool passes_block;     // to host code whose one parameter is the address of all the arguments
  bool passes_addresses; // to host code whose one parameter is an array of their addresses
  const void *context;   // for host_region_context
  // For host code that does not evaluate num_teams and thread_limit itself. 0 is no clause.
  int32_t asked_teams, asked_threads;
};

struct plugin {
  const char *name;
  uint16_t elf_machine; // of its images
  // Kernels are host code that forks its own teams, and have no device runtime to feed.
  bool runs_host_code;
  // Work goes into queues, and completes after the call has returned. Otherwise `queue` is NULL in
  // every call.
  bool is_asynchronous;
  // The host may not touch device addresses, so bytes move by `copy`, which needs queues.
  bool has_separate_memory;
  // The host side of a copy must be pinned.
  bool needs_staging;
  // Once `count_devices` has run, the devices are of no use to a forked child.
  bool is_lost_at_fork;
  // Copies take `rows` above 1.
  bool copies_rows;
  // Each item gets device memory of its own, which is released as soon as it is unused.
  bool isolates_items;
  // Launched with one thread and no arguments after loading and before unloading, if the image has
  // them. May be NULL.
  const char *constructor_kernel, *destructor_kernel;
  // For interop: omp_ifr_* and its name, and the vendor's number and name.
  int foreign_runtime, vendor;
  const char *foreign_runtime_name, *vendor_name;

  // Optional. Called as an image of this kind is registered, usually before main.
  void (*expect_use)(void);
  // Optional. Called as a shared library's image is registered, perhaps under the dynamic loader's
  // lock, and as it is unregistered. The bytes live from the one call to the other.
  void (*preload_image)(const void *image, size_t size, const struct device_options *options);
  void (*forget_image)(const void *image);
  // Optional. Whether other code in the process may use the driver. Asked for each construct, so it
  // must be quick. Without it no blocking construct returns before its work is complete.
  bool (*may_have_other_users)(void);
  // Called once, and only for a program that has an image of this kind. Opens the driver. An error
  // says why there are no devices, and is shown only to those who ask.
  plugin_error (*count_devices)(int *count);
  plugin_error (*describe)(int index, struct device_properties *properties);
  // Whether the device can run the image. If not, the error says what the image was built for.
  plugin_error (*accepts)(int index, const void *image, size_t size);
  // Optional, for an accepted image: 0 if it runs as it is. If it must first be compiled, this
  // grows with its age beside the device. The nearest image is chosen.
  unsigned (*distance)(int index, const void *image, size_t size);
  plugin_error (*open)(int index, const struct device_options *options,
                       struct plugin_device **device);
  // All of its queues, images and memory have been given back.
  void (*close)(struct plugin_device *device);

  // The bytes outlive the loaded image.
  plugin_error (*load_image)(struct plugin_device *device, const void *image, size_t size,
                             struct plugin_image **loaded);
  void (*unload_image)(struct plugin_device *device, struct plugin_image *image);
  // The device address, or NULL.
  void *(*find_global)(struct plugin_device *device, struct plugin_image *image, const char *name);
  // A name that the image lacks gives success and NULL. The kernel lives as long as its image.
  plugin_error (*find_kernel)(struct plugin_device *device, struct plugin_image *image,
                              const char *name, struct plugin_kernel **kernel,
                              struct kernel_properties *properties);
  // How many such teams one multiprocessor holds at once; at least 1. The caller caches it.
  uint32_t (*resident_teams)(struct plugin_device *device, struct plugin_kernel *kernel,
                             uint32_t threads, uint32_t dynamic_shared_bytes);

  // Aligned to 256 bytes. Exhaustion gives success and NULL. Released memory is not in use.
  plugin_error (*allocate)(struct plugin_device *device, enum memory_kind kind, size_t size,
                           void **address);
  void (*release)(struct plugin_device *device, enum memory_kind kind, void *address);
  // Whether the whole range can be the host side of a copy.
  bool (*is_pinned)(struct plugin_device *device, const void *address, size_t size);
  // Optional. Whether the address lies in MEMORY_DEVICE or in an image's variable, of any of the
  // plugin's devices and whoever allocated it.
  bool (*is_device_memory)(struct plugin_device *device, const void *address);
  // Optional. Prepares for a COPY_FROM_PEER out of the allocation that holds `from`. If it gives
  // false, the bytes go through the host's memory.
  bool (*connect)(struct plugin_device *device, struct plugin_device *peer, const void *from);
  // Optional. Makes the program's own memory pinned for all the plugin's devices, until `unpin`.
  plugin_error (*pin)(struct plugin_device *device, void *address, size_t size);
  void (*unpin)(struct plugin_device *device, void *address);
  // Optional. The device address of the ring through which kernels print. The plugin empties it.
  void *(*output_ring)(struct plugin_device *device);

  // A queue does its work in order, copies and kernels alike. Adding work does not wait for it.
  plugin_error (*create_queue)(struct plugin_device *device, struct plugin_queue **queue);
  // Its last mark has been reached, or it has failed.
  void (*destroy_queue)(struct plugin_queue *queue);
  plugin_error (*copy)(struct plugin_queue *queue, const struct plugin_copy *copy);
  // Optional. Makes the copies in any order, with one kernel. None is empty or has more than 4 GiB.
  // The list and the host's side of each piece came from `allocate`, and last until it is done.
  plugin_error (*copy_list)(struct plugin_queue *queue, enum copy_direction direction,
                            const struct plugin_piece *pieces, size_t count);
  // Optional. Without it the bytes are copied from the host.
  plugin_error (*fill)(struct plugin_queue *queue, void *address, uint8_t value, size_t size);
  // A refusal leaves the queue usable.
  plugin_error (*launch)(struct plugin_queue *queue, const struct plugin_launch *launch);
  // Optional, as a pair. Launches in order, more cheaply than one by one. No kernel is new to the
  // device, or may print. The queue may remember them until `forget_launches`, which is called
  // before an image is unloaded.
  plugin_error (*launch_several)(struct plugin_queue *queue, const struct plugin_launch *launches,
                                 size_t count);
  void (*forget_launches)(struct plugin_queue *queue);
  // Makes `reached` give `sequence` once all earlier work is complete and visible to the host.
  // Sequences rise, with gaps. One mark may follow many operations, or none.
  plugin_error (*mark)(struct plugin_queue *queue, uint64_t sequence);
  // Optional, for a device on which `mark` is dear. A mark in every other way, but `reached` need
  // not give it until `inquire` has been called. That may be slow, and slow down the submitter.
  plugin_error (*mark_lightly)(struct plugin_queue *queue, uint64_t sequence);
  void (*inquire)(struct plugin_queue *queue);
  // The last mark passed, or 0. Threads spin and nap on this, so it should be a load from memory.
  uint64_t (*reached)(struct plugin_queue *queue);
  // Holds back later work until `other`, a queue of the same plugin, has reached `sequence`.
  // A mark at or above it has been placed, and the first such mark is the one to wait for.
  // After a failure the caller waits on the host.
  plugin_error (*follow)(struct plugin_queue *queue, struct plugin_queue *other, uint64_t sequence);
  // Reports a fault that will keep marks from being reached. Does not block. Called between naps.
  plugin_error (*check)(struct plugin_queue *queue);

  // Optional, for tracing. Has the queue note the time once all its earlier work is complete.
  plugin_error (*stamp)(struct plugin_queue *queue, struct plugin_stamp **stamp);
  // Optional, as a pair. The first must have succeeded, and does not overlap `read_stamps`. The
  // second is a `stamp` for timing brief work exactly: it is noted just before the queue's next
  // copy or launch, which does not have to wait for the host in between. If a `stamp` comes first,
  // it cannot be read.
  plugin_error (*prepare_close_stamps)(struct plugin_device *device);
  plugin_error (*stamp_closely)(struct plugin_queue *queue, struct plugin_stamp **stamp);
  // Their times on CLOCK_MONOTONIC, once a later mark has been reached. Frees them, even if it
  // fails. Calls for one device never overlap.
  plugin_error (*read_stamps)(struct plugin_device *device, struct plugin_stamp *const *stamps,
                              int count, int64_t *times_ns);

  // Optional. How fast a multiprocessor counts its cycles. Asking may take a millisecond.
  plugin_error (*cycle_rate)(struct plugin_device *device, double *hertz);

  // Optional, for interop: the driver's own handles.
  void (*native_handles)(struct plugin_device *device, void **native_device, void **context);
  void *(*native_queue)(struct plugin_queue *queue);
};

// In the order in which their devices are numbered. Ends with NULL.
extern const struct plugin *const plugins[];
