// Neighbouring fields are moved together where their array turns out to be aligned, and one by one
// where it does not. Each kernel runs on arrays at every offset that its type allows.
// REQUIRES: gpu
// RUN: %compile -O3 -Wl,--save-temps
// RUN: %if nvptx %{ awk '/\.entry/ { gsub(/.*offloading_[0-9a-f]*_[0-9a-f]*_|_l[0-9]*\(/, ""); name = $0 } /^\$L__unaligned:/ { print name }' *.s \
// RUN:   | sort | xargs | grep -x 'behind_member fields overlapping packed with_reduction' %}
// RUN: %if nvptx %{ grep -q 'ld.global.b32 .*tomte_aligned+-\?[0-9]*\];$' <(sed -n '/\.entry.*_packed_l/,/^}/p' *.s) %}
// RUN: %run
#include "check.h"

#include <omp.h>
#include <stdint.h>
#include <string.h>

enum { COUNT = 1000, WIDEST = 16, BYTES = 48 * (COUNT + 1) };

struct body {
  float x, y, z, mass, speed, charge; // every second one is aligned to 16 bytes
};
struct point {
  double energy, values[5];
};
struct __attribute__((packed)) record {
  uint32_t first;
  uint16_t second, third;
  uint64_t fourth;
};
struct table {
  struct point *points;
  int count;
};

static _Alignas(WIDEST) char memory[BYTES];

// Memory of the device's own, so that the offset is certain.
static char *on_device;

static void *upload(size_t offset) {
  CHECK_EQUAL(omp_target_memcpy(on_device, memory, BYTES - WIDEST, offset, 0,
                                omp_get_default_device(), omp_get_initial_device()),
              0);
  return on_device + offset;
}

static void download(size_t offset) {
  CHECK_EQUAL(omp_target_memcpy(memory, on_device, BYTES - WIDEST, 0, offset,
                                omp_get_initial_device(), omp_get_default_device()),
              0);
}

static void fields(size_t offset) {
  struct body *own = (struct body *)memory;
  for (int i = 0; i < COUNT; i++)
    own[i] = (struct body){(float)i, 1, 2, 3, 4, 5};
  struct body *bodies = upload(offset);
#pragma omp target teams distribute parallel for is_device_ptr(bodies)
  for (int i = 0; i < COUNT; i++) {
    bodies[i].speed = bodies[i].x + 10 * bodies[i].y;
    bodies[i].charge = bodies[i].z + 10 * bodies[i].mass;
  }
  download(offset);
  for (int i = 0; i < COUNT; i++)
    CHECK(own[i].x == (float)i && own[i].speed == (float)i + 10 && own[i].charge == 32);
}

static void fill_points(void) {
  for (int i = 0; i < COUNT; i++)
    ((struct point *)memory)[i] = (struct point){i, {1, 2, 3, 4, 5}};
}

static void behind_member(size_t offset) {
  fill_points();
  struct table table = {upload(offset), COUNT};
  double sums[COUNT];
#pragma omp target teams distribute parallel for map(to : table) map(from : sums)
  for (int i = 0; i < COUNT; i++) {
    double sum = 0;
    for (int k = i; k < table.count; k++)
      sum += table.points[k].energy + table.points[k].values[0];
    sums[i] = sum;
  }
  for (int i = 0; i < COUNT; i++)
    CHECK_EQUAL(sums[i], (COUNT * (COUNT + 1.0) - i * (i + 1.0)) / 2);
}

static void with_reduction(size_t offset) {
  fill_points();
  const struct point *points = upload(offset);
  double sum = 0;
#pragma omp target teams distribute parallel for is_device_ptr(points) reduction(+ : sum)
  for (int i = 0; i < COUNT; i++)
    sum += points[i].values[1] * points[i].values[2] + points[i].energy;
  CHECK_EQUAL(sum, 6 * COUNT + COUNT * (COUNT - 1.0) / 2);
}

// The store changes the field that is read after it.
static void overlapping(size_t offset) {
  fill_points();
  struct point *points = upload(offset);
  double *same = &points->values[0];
#pragma omp target teams distribute parallel for is_device_ptr(points, same)
  for (long i = 0; i < COUNT; i++) {
    same[6 * i] = points[i].energy;
    points[i].values[4] = points[i].values[0];
  }
  download(offset);
  for (int i = 0; i < COUNT; i++)
    CHECK_EQUAL(((struct point *)memory)[i].values[4], i);
}

static void packed(size_t offset) {
  for (int i = 0; i < BYTES; i++)
    memory[i] = (char)(i * 37 + 11);
  const struct record *own = (struct record *)memory;
  const struct record *records = upload(offset);
  uint64_t sums[COUNT];
#pragma omp target teams distribute parallel for is_device_ptr(records) map(from : sums)
  for (int i = 0; i < COUNT; i++)
    sums[i] = records[i].first * 3U + records[i].second * 5U + records[i].third + records[i].fourth;
  for (int i = 0; i < COUNT; i++)
    CHECK(sums[i] == own[i].first * 3U + own[i].second * 5U + own[i].third + own[i].fourth);
}

int main(void) {
  on_device = omp_target_alloc(BYTES, omp_get_default_device());
  CHECK(on_device && (uintptr_t)on_device % WIDEST == 0);
  for (size_t offset = 0; offset < WIDEST; offset++) {
    packed(offset);
    if (offset % sizeof(float) == 0)
      fields(offset);
    if (offset % sizeof(double) == 0) {
      behind_member(offset);
      with_reduction(offset);
      overlapping(offset);
    }
  }
  omp_target_free(on_device, omp_get_default_device());
  return 0;
}
