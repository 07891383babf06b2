// The routines that take or give Fortran strings, which have no terminator. Their lengths follow
// the other arguments.
#include "abi/api/devices.h"
#include "base/heap.h"
#include "state/affinity_display.h"

#include <string.h>

static char *terminated_copy(const char *text, size_t length) {
  char *copy = heap_allocate_zeroed(length + 1, 1);
  return length ? memcpy(copy, text, length) : copy;
}

// Copies as much as fits, pads with blanks, frees `text` and returns its whole length.
static size_t hand_over(char *buffer, size_t size, char *text) {
  size_t length = strlen(text);
  for (size_t index = 0; index < size; index++)
    buffer[index] = index < length ? text[index] : ' ';
  free(text);
  return length;
}

#define TAKES_STRING(name)                                                                         \
  EXPORT void name##_(const char *text, size_t length) {                                           \
    char *copy = terminated_copy(text, length);                                                    \
    name(copy);                                                                                    \
    free(copy);                                                                                    \
  }

TAKES_STRING(omp_set_affinity_format)
TAKES_STRING(omp_display_affinity)
TAKES_STRING(kmp_set_defaults)

EXPORT size_t omp_get_affinity_format_(char *buffer, size_t size) {
  settings_load();
  return hand_over(buffer, size, affinity_get_format());
}

EXPORT size_t omp_capture_affinity_(char *buffer, const char *format, size_t size,
                                    size_t format_length) {
  char *copy = terminated_copy(format, format_length);
  char *text = affinity_capture(thread_current(), copy);
  free(copy);
  return hand_over(buffer, size, text);
}

// flang's callers cannot be told from gfortran's, and get the same omp_invalid_device.
EXPORT int omp_get_device_from_uid_(const char *uid, size_t length) {
  char *copy = terminated_copy(uid, length);
  int device = gomp_get_device_from_uid(copy);
  free(copy);
  return device;
}

// gfortran's way to return a pointer to a string: through two leading arguments. Its module passes
// the others by value.
static void give(const char **result, size_t *length, const char *text) {
  *result = text;
  *length = text ? strlen(text) : 0;
}

EXPORT void omp_get_uid_from_device_(const char **result, size_t *length, int32_t device) {
  give(result, length, gomp_get_uid_from_device(device));
}

EXPORT void omp_get_uid_from_device_8_(const char **result, size_t *length, int64_t device) {
  give(result, length,
       device == (int32_t)device ? gomp_get_uid_from_device((int32_t)device) : NULL);
}

EXPORT void omp_get_interop_str_(const char **result, size_t *length, omp_interop_t interop,
                                 omp_interop_property_t property, void *ret_code) {
  give(result, length, omp_get_interop_str(interop, property, ret_code));
}

EXPORT void omp_get_interop_name_(const char **result, size_t *length, omp_interop_t interop,
                                  omp_interop_property_t property) {
  give(result, length, omp_get_interop_name(interop, property));
}

EXPORT void omp_get_interop_type_desc_(const char **result, size_t *length, omp_interop_t interop,
                                       omp_interop_property_t property) {
  give(result, length, omp_get_interop_type_desc(interop, property));
}

EXPORT void omp_get_interop_rc_desc_(const char **result, size_t *length, omp_interop_t interop,
                                     omp_interop_rc_t ret_code) {
  give(result, length, omp_get_interop_rc_desc(interop, ret_code));
}
