// Members, attached pointers and mappers. Each side must keep its own value of a pointer.
// RUN: %compile -fopenmp-version=52
// RUN: %run
#include "check.h"

#include <omp.h>

#define PRESENT(pointer) omp_target_is_present(pointer, omp_get_default_device())

struct node {
  int before;
  int *data;
  struct node *next;
  double after;
};

struct vector {
  int length;
  int *data;
};
#pragma omp declare mapper(struct vector v) map(v, v.data[ : v.length])
#pragma omp declare mapper(data_only : struct vector v) map(v.data[ : v.length])

struct pair {
  struct vector left, right;
};
#pragma omp declare mapper(struct pair p) map(p.left, p.right)

static int *global;

static void members(void) {
  struct node n = {1, NULL, NULL, 2};
#pragma omp target map(to : n.before) map(from : n.after)
  n.after = n.before++ + 10;
  CHECK(n.before == 1 && n.after == 11 && !PRESENT(&n.after));
}

static void attachment(void) {
  int data[4] = {1, 2, 3, 4};
  struct node n = {1, data, NULL, 0};
#pragma omp target data map(n, n.data[1 : 3])
  {
    n.before = 5;
#pragma omp target update to(n)
#pragma omp target
    n.after = n.data[3] += n.before;
#pragma omp target update from(n)
    CHECK(n.data == data && n.after == 9 && data[3] == 4);
#pragma omp target map(always, tofrom : n)
    n.data[1] = 7;
  }
  CHECK(n.data == data && data[1] == 7 && data[3] == 9 && !PRESENT(&data[1]) && !PRESENT(&n));
}

static void reattachment(void) {
  int first = 1, second = 2, seen[2];
  struct node n = {0};
#pragma omp target data map(to : n)
  for (int i = 0; i < 2; i++) {
    n.data = i ? &second : &first;
#pragma omp target map(to : n.data[ : 1]) map(from : seen[i : 1])
    seen[i] = *n.data;
  }
  CHECK(seen[0] == 1 && seen[1] == 2);
}

static void two_levels(void) {
  int data[2] = {3, 4};
  struct node inner = {.data = data}, outer = {.next = &inner}, *p = &outer;
#pragma omp target map(p[ : 1], p->next[ : 1], p->next->data[ : 2])
  p->before = p->next->before = p->next->data[1]++;
  CHECK(outer.before == 4 && inner.before == 4 && data[1] == 5);
  CHECK(outer.next == &inner && inner.data == data);

  global = data;
#pragma omp target map(global[ : 2])
  global[0]++;
  CHECK(data[0] == 4 && global == data && !PRESENT(&global));
}

static void array_of_vectors(int count) {
  struct vector *vectors = malloc(count * sizeof *vectors);
  int *data = calloc(count, 3 * sizeof *data);
  for (int i = 0; i < count; i++)
    vectors[i] = (struct vector){2, &data[3 * i]};
  for (int round = 0; round < 2; round++) {
#pragma omp target teams distribute parallel for map(vectors[ : count]) nowait depend(             \
        inout : data[0])
    for (int i = 0; i < count; i++)
      vectors[i].data[1] += i;
  }
#pragma omp taskwait
  for (int i = 0; i < count; i++)
    CHECK(vectors[i].data == &data[3 * i] && data[3 * i + 1] == 2 * i);
  CHECK(!PRESENT(vectors) && !PRESENT(data));
  free(vectors);
  free(data);
}

// A deep copy by hand, in a scattered order. Every other row is then attached a second time.
static void rows_in_any_order(int count) {
  struct node *rows = calloc(count, sizeof *rows);
  int *data = calloc(count, 2 * sizeof *data);
#pragma omp target enter data map(alloc : rows[ : count])
  for (int step = 1; step <= 2; step++)
    for (int k = 0; k < count; k += step) {
      int i = (int)(k * 7919L % count);
      rows[i].data = &data[2 * i + step - 1];
#pragma omp target enter data map(to : rows[i].data[ : 1])
    }
#pragma omp target teams distribute parallel for map(always, tofrom : rows[ : count])
  for (int i = 0; i < count; i++)
    rows[i].before = *rows[i].data = i + 1;
#pragma omp target exit data map(delete : rows[ : count])
  for (int *element = data; element < data + 2 * count; element++) {
#pragma omp target exit data map(from : element[ : 1])
  }
  for (int i = 0; i < count; i++)
    CHECK(rows[i].before == i + 1 && rows[i].data == &data[2 * i + 1 - i % 2] &&
          *rows[i].data == i + 1);
  free(rows);
  free(data);
}

// The pool takes in the mappings that the rows have made, or they fall inside its own.
static void rows_in_one_pool(int count) {
  struct vector *rows = malloc(count * sizeof *rows);
  int *pool = calloc(count, 3 * sizeof *pool);
  for (int i = 0; i < count; i++)
    rows[i] = (struct vector){2, &pool[3 * i]};
#pragma omp target data map(rows[ : count]) map(pool[ : 3 * count])
#pragma omp target teams distribute parallel for
  for (int i = 0; i < count; i++)
    rows[i].data[1] = pool[3 * i + 2] = i;
#pragma omp target data map(pool[ : 3 * count]) map(rows[ : count])
#pragma omp target teams distribute parallel for
  for (int i = 0; i < count; i++)
    rows[i].data[1] += pool[3 * i + 2];
  for (int i = 0; i < count; i++)
    CHECK(rows[i].data == &pool[3 * i] && pool[3 * i + 1] == 2 * i);
  CHECK(!PRESENT(rows) && !PRESENT(pool));
  free(rows);
  free(pool);
}

// A mistake that ported codes make: inside use_device_ptr, the device address is mapped again.
static void device_address_again(int count) {
  int *data = calloc(count, sizeof *data), last = 0;
#pragma omp target data map(data[ : count])
#pragma omp target data use_device_ptr(data)
  {
#pragma omp target teams distribute parallel for map(data[ : count])
    for (int i = 0; i < count; i++)
      data[i] += i;
    struct node n = {.data = data};
#pragma omp target data map(n.before, n.data[ : count])
    {
#pragma omp target update to(data[ : count])
#pragma omp target nowait map(always, tofrom : n.data[ : count])
      n.data[count - 1]++;
#pragma omp taskwait
    }
    CHECK(!PRESENT(data));
    CHECK(!omp_target_memcpy(data, &data[count - 1], sizeof *data, 0, 0, omp_get_default_device(),
                             omp_initial_device));
#pragma omp target map(from : last) is_device_ptr(data)
    last = data[0];
  }
  CHECK(last == count && data[count - 1] == count && data[1] == 1);
  free(data);
}

static void mappers(void) {
  int a[2] = {1, 2}, b[1] = {3};
  struct pair p = {{2, a}, {1, b}};
#pragma omp target enter data map(to : p)
#pragma omp target enter data map(to : p)
  b[0] = 30;
#pragma omp target update to(p.right)
#pragma omp target
  p.left.data[1] += p.right.data[0];
#pragma omp target update from(p)
  CHECK(a[1] == 32 && p.left.data == a);
#pragma omp target exit data map(delete : p)
  CHECK(!PRESENT(&p) && !PRESENT(a) && !PRESENT(b));

  struct vector v = {2, a};
#pragma omp target map(mapper(data_only), tofrom : v)
  v.data[0] = 9;
  CHECK(a[0] == 9 && v.data == a);
}

int main(void) {
  members();
  attachment();
  reattachment();
  two_levels();
  array_of_vectors(3);
  array_of_vectors(10000);
  rows_in_any_order(1000);
  rows_in_one_pool(3000);
  device_address_again(3);
  device_address_again(1 << 20);
  mappers();
}
