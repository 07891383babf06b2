// Threadprivate data stays with its thread number from region to region, and copyin overwrites it.
// Without TLS clang asks the runtime for each copy, and has it call the constructors.
// RUN: %compile
// RUN: %run
// RUN: %if clang %{ %compile -fnoopenmp-use-tls %}
// RUN: %if clang %{ %run %}
#include "team_sizes.h"

#include <string>
#include <thread>

static int number = 41;
static double table[300] = {1, 2, 3};
#pragma omp threadprivate(number, table)

struct named {
  std::string name = "a name too long to be stored inside the object";
};
extern named object;
#pragma omp threadprivate(object)
named object;

static void copies_start_from_the_initialiser() {
  number = 0, table[1] = 0;
#pragma omp parallel num_threads(4)
  if (omp_get_thread_num())
    CHECK(number == 41 && table[1] == 2 && object.name == named().name);
}

static void values_last_between_regions(int size) {
  const int *addresses[LARGEST_TEAM];
#pragma omp parallel
  {
    number = omp_get_thread_num();
    addresses[number] = &number;
    object.name = std::to_string(size + number);
  }
  for (int round = 0; round < 10; round++) {
#pragma omp parallel
    {
      CHECK(number == omp_get_thread_num() && addresses[number] == &number);
      CHECK(object.name == std::to_string(size + number));
#pragma omp task
      CHECK_EQUAL(number, omp_get_thread_num());
    }
  }
  CHECK(addresses[0] == &number);
}

static void copyin_gives_the_primary_values(int size) {
  for (int round = 0; round < 10; round++) {
    number = round, table[299] = size, object.name = std::to_string(round);
#pragma omp parallel copyin(number, table, object)
    {
      CHECK(number == round && table[299] == size && object.name == std::to_string(round));
      number = table[299] = -1;
    }
  }
}

static void use_as_client(int client, int *written) {
  CHECK(number == 41 && object.name == named().name);
  number = client;
  MEET(written, 2);
  CHECK_EQUAL(number, client);
}

static void the_programs_threads_have_their_own() {
  number = -1;
  for (int round = 0; round < 2; round++) {
    int written = 0;
    std::thread first(use_as_client, 1, &written), second(use_as_client, 2, &written);
    first.join();
    second.join();
  }
  CHECK_EQUAL(number, -1);
}

int main() {
  copies_start_from_the_initialiser();
  the_programs_threads_have_their_own();
  AT_TEAM_SIZES(values_last_between_regions, copyin_gives_the_primary_values);
}
