#include "base/fault.h"

#include "base/environment.h"
#include "gpu/gpu.h"

struct fault_text {
  char *at;
  const char *end;
};

INLINE void append_character(struct fault_text *text, char character) {
  if (text->at < text->end)
    *text->at++ = character;
}

INLINE void append_string(struct fault_text *text, const char *string) {
  for (; *string; string++)
    append_character(text, *string);
}

INLINE void append_number(struct fault_text *text, uint64_t number) {
  uint64_t unit = 1;
  while (number / 10 >= unit)
    unit *= 10;
  for (; unit; unit /= 10) {
    char digit = '0';
    for (; number >= unit; number -= unit)
      digit++;
    append_character(text, digit);
  }
}

INLINE void write_fault(struct device_fault *fault, const char *pattern, uint64_t number,
                        const char *first, const char *second, const char *third) {
  struct fault_text text = {fault->text, fault->text + sizeof fault->text - 1};
  for (; *pattern; pattern++) {
    if (*pattern != '%') {
      append_character(&text, *pattern);
    } else if (*++pattern == 'u') {
      append_number(&text, number);
    } else {
      append_string(&text, first);
      first = second;
      second = third;
    }
  }
  *text.at = '\0';
  gpu_fence_system();
  relaxed_store(&fault->raised, 1, IN_SYSTEM);
  gpu_fence_system();
}

NOINLINE void tomte_write_fault(const char *pattern, uint64_t number, const char *first,
                                const char *second, const char *third) {
  lane_mask lanes = gpu_active_lanes();
  if (relaxed_or(&tomte_fault_claimed, 1, IN_DEVICE) == 0) {
    if (tomte_environment.fault)
      write_fault(tomte_environment.fault, pattern, number, first, second, third);
    relaxed_store(&tomte_fault_written, 1, IN_DEVICE);
  }
  // A trap stops every thread, so none may return before the text is whole.
  gpu_warp_sync(lanes);
  while (!relaxed_load(&tomte_fault_written, IN_DEVICE))
    gpu_pause();
}
