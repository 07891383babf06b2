// Routines for processors, places and the affinity format.
#include "abi/api/current.h"

#include "state/affinity_display.h"

#include <string.h>

EXPORT int omp_get_num_procs(void) {
  settings_load();
  return places_current_cpu_count();
}

EXPORT omp_proc_bind_t omp_get_proc_bind(void) { return current_icvs()->proc_bind; }

EXPORT int omp_get_num_places(void) {
  settings_load();
  return places_count();
}

EXPORT int omp_get_place_num_procs(int place_num) {
  settings_load();
  const struct cpu_mask *place = places_mask(place_num);
  return place ? cpu_mask_count(place) : 0;
}

EXPORT void omp_get_place_proc_ids(int place_num, int *ids) {
  settings_load();
  const struct cpu_mask *place = places_mask(place_num);
  if (!place)
    return;
  FOR_EACH_CPU(cpu, place) { *ids++ = cpu; }
}

EXPORT int omp_get_place_num(void) { return current_member()->placement.place; }
EXPORT int omp_get_partition_num_places(void) { return current_member()->placement.count; }

EXPORT void omp_get_partition_place_nums(int *place_nums) {
  struct placement placement = current_member()->placement;
  for (int index = 0; index < placement.count; index++)
    place_nums[index] = placement.first + index;
}

// Copies as much as fits, frees `text` and returns its whole length.
static size_t hand_over(char *buffer, size_t size, char *text) {
  size_t length = strlen(text);
  if (buffer && size > 0)
    *(char *)mempcpy(buffer, text, MIN(length, size - 1)) = '\0';
  free(text);
  return length;
}

EXPORT void omp_set_affinity_format(const char *format) { affinity_set_format(format); }

EXPORT size_t omp_get_affinity_format(char *buffer, size_t size) {
  settings_load();
  return hand_over(buffer, size, affinity_get_format());
}

EXPORT void omp_display_affinity(const char *format) { affinity_display(thread_current(), format); }

EXPORT size_t omp_capture_affinity(char *buffer, size_t size, const char *format) {
  return hand_over(buffer, size, affinity_capture(thread_current(), format));
}
