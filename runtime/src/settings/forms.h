// The forms that the values of environment variables take.
#pragma once

#include <stdbool.h>
#include <stdio.h>

struct form {
  // Depends on nothing but its arguments, and changes `field` only if it accepts the text.
  bool (*read)(const char *text, void *field);
  // NULL if the variable only overrides another, which is then the one displayed.
  void (*show)(FILE *out, const void *field);
  const char *accepted;
  // Blanks and quotation marks around the value belong to it.
  bool verbatim;
  // The field points into the text.
  bool keeps_text;
};

// forms.c: the field has the type named.
extern const struct form form_boolean;          // bool
extern const struct form form_enabled;          // bool
extern const struct form form_reduction_method; // bool: whether its results repeat
extern const struct form form_display;          // enum environment_display
extern const struct form form_offload_policy;   // enum offload_policy
extern const struct form form_count;            // int
extern const struct form form_limit;            // int
extern const struct form form_shared_limit;     // _Atomic int
extern const struct form form_helper_count;     // int
extern const struct form form_helper_switch;    // int
extern const struct form form_host_devices;     // int
extern const struct form form_device;           // int
extern const struct form form_flags;            // uint32_t
extern const struct form form_bytes;            // size_t
extern const struct form form_stack_kibibytes;  // size_t
extern const struct form form_stack_bytes;      // size_t
extern const struct form form_text;             // const char *
extern const struct form form_affinity_format;  // const char *
extern const struct form form_reserve;          // struct thread_reserve

// subset_form.c.
extern const struct form form_subset; // struct hardware_subset

// stall_forms.c.
extern const struct form form_stall_timeout; // int64_t
extern const struct form form_stall_signal;  // int

// team_forms.c, place_forms.c and allocator_form.c: the field is a whole struct settings.
extern const struct form form_team_sizes;
extern const struct form form_nested;
extern const struct form form_active_levels;
extern const struct form form_schedule;
extern const struct form form_wait_policy;
extern const struct form form_spin_count;
extern const struct form form_block_time;
extern const struct form form_library;
extern const struct form form_proc_bind;
extern const struct form form_league_bind;
extern const struct form form_places;
extern const struct form form_cpu_affinity;
extern const struct form form_kmp_affinity;
extern const struct form form_allocator;
