// printf on AMD GPUs: the format and its arguments go to the host, which does the formatting.
// device_abi.h has the ring's protocol.
#include <stdarg.h>

#include "base/environment.h"
#include "gpu/gpu.h"
#include "libc/print.h"

// The ABI packs variable arguments at multiples of 4 bytes; clang 19's call aligns them fully.
struct argument_reader {
  const char *at;
  size_t widest_alignment;
};

static uint64_t read_argument(struct argument_reader *reader, size_t size) {
  reader->at = __builtin_align_up(reader->at, MIN(size, reader->widest_alignment));
  const uint32_t *halves = (const uint32_t *)reader->at;
  reader->at += size;
  return size == 4 ? (uint64_t)(int32_t)halves[0] : (uint64_t)halves[1] << 32 | halves[0];
}

// A record is laid out twice: first with no ring, to measure it.
struct record_writer {
  struct device_output *ring;
  uint64_t position;
  uint32_t argument_count;
  uint32_t text_end;
};

static void *record_byte(const struct record_writer *writer, uint32_t offset) {
  return &writer->ring->bytes[(writer->position + offset) % DEVICE_OUTPUT_CAPACITY];
}

static void write_argument(struct record_writer *writer, uint64_t value) {
  uint32_t offset = sizeof(struct device_output_record) + writer->argument_count++ * sizeof value;
  if (writer->ring)
    *(uint64_t *)record_byte(writer, offset) = value;
}

// Returns the text's offset. The ring is already zero where the NUL belongs.
static uint32_t write_text(struct record_writer *writer, const char *text, uint32_t limit) {
  uint32_t start = MIN(writer->text_end, (uint32_t)DEVICE_OUTPUT_MAX_RECORD - 1);
  limit = MIN(limit, DEVICE_OUTPUT_MAX_RECORD - 1 - start);
  uint32_t length = 0;
  for (; length < limit && text[length]; length++)
    if (writer->ring)
      *(char *)record_byte(writer, start + length) = text[length];
  writer->text_end = start + length + 1;
  return start;
}

static bool is_one_of(char character, const char *set) {
  while (*set && *set != character)
    set++;
  return *set;
}

// Takes the format just after a '%', and returns it after the conversion.
static const char *write_conversion(struct record_writer *writer, const char *format,
                                    struct argument_reader *reader) {
  uint32_t precision = UINT32_MAX;
  bool is_wide = false;
  for (; is_one_of(*format, "0123456789+- #'.*hlLqjzt"); format++) {
    if (*format == '*') {
      uint64_t value = read_argument(reader, sizeof(int));
      write_argument(writer, value);
      if (precision == 0)
        precision = (uint32_t)value;
    } else if (*format == '.') {
      precision = 0;
    } else if (precision != UINT32_MAX && *format >= '0' && *format <= '9') {
      precision = precision * 10 + (*format - '0');
    }
    is_wide |= is_one_of(*format, "lLqjzt");
  }
  if (*format == '\0')
    return format;
  if (*format == '%')
    return format + 1;
  is_wide = *format != 'c' && (is_wide || is_one_of(*format, "aAeEfFgGpsn"));
  uint64_t value = read_argument(reader, is_wide ? 8 : 4);
  if (*format == 's' && value) // NOLINTNEXTLINE(performance-no-int-to-ptr): it was a pointer
    value = write_text(writer, (const char *)value, precision);
  write_argument(writer, value);
  return format + 1;
}

static void write_record(struct record_writer *writer, const char *format,
                         struct argument_reader reader) {
  write_text(writer, format, UINT32_MAX);
  while (*format)
    format = *format == '%' ? write_conversion(writer, format + 1, &reader) : format + 1;
}

// The lanes of a warp wait for room together. Their records are adjacent and fit the ring, so they
// wait only for older ones.
_Static_assert(64 * DEVICE_OUTPUT_MAX_RECORD <= DEVICE_OUTPUT_CAPACITY / 2, "room for a warp");

static uint64_t reserve_for_warp(struct device_output *ring, uint32_t size) {
  lane_mask lanes = gpu_active_lanes();
  uint32_t leader = __builtin_ctzl(lanes);
  uint32_t total = 0;
  uint32_t offset = 0;
  for (lane_mask left = lanes; left; left &= left - 1) {
    if (gpu_lane() == (uint32_t)__builtin_ctzl(left))
      offset = total;
    total += gpu_broadcast(lanes, size, __builtin_ctzl(left));
  }
  uint64_t start = gpu_lane() == leader ? relaxed_add(&ring->reserved, total, IN_SYSTEM) : 0;
  return gpu_broadcast(lanes, start, leader) + offset;
}

static NOINLINE int send_record(const char *format, struct argument_reader reader) {
  struct device_output *ring = tomte_environment.output;
  struct record_writer measured = {0};
  write_record(&measured, format, reader);
  uint32_t text_start =
      sizeof(struct device_output_record) + measured.argument_count * sizeof(uint64_t);
  if (!ring || text_start >= DEVICE_OUTPUT_MAX_RECORD)
    return -1;
  uint32_t size = MIN(__builtin_align_up(text_start + measured.text_end, 8),
                      (uint32_t)DEVICE_OUTPUT_MAX_RECORD);

  uint64_t position = reserve_for_warp(ring, size);
  while (position + size - relaxed_load(&ring->consumed, IN_SYSTEM) > DEVICE_OUTPUT_CAPACITY)
    gpu_pause();
  gpu_fence_system();
  struct record_writer writer = {.ring = ring, .position = position, .text_end = text_start};
  write_record(&writer, format, reader);
  struct device_output_record *record = record_byte(&writer, 0);
  record->argument_count = writer.argument_count;
  gpu_fence_system();
  relaxed_store(&record->size, size, IN_SYSTEM);
  return (int)writer.argument_count; // as NVIDIA's printf does
}

int tomte_print(const char *format, const void *arguments) {
  return send_record(format, (struct argument_reader){arguments, 8});
}

__attribute__((weak)) int printf(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int result = send_record(format, (struct argument_reader){arguments, 4});
  va_end(arguments);
  return result;
}
