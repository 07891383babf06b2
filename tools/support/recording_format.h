// What the recorder leaves for `tomte trace` and `tomte profile`.
//
// The command makes a folder, and each process maps a file of its own there. Nothing has to be
// flushed, so a recording survives a crash. A file is a series of chunks, each filled by one
// thread at a time with records up to the first zero one. Times are in nanoseconds.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define RECORDING_FOLDER_VARIABLE "TOMTE_RECORDING_FOLDER"
// If set, a thread keeps one record for each construct, and adds to it.
#define RECORDING_TOTALS_VARIABLE "TOMTE_RECORDING_TOTALS"
#define RECORDING_FILE_PREFIX "process-"

enum { RECORDING_CHUNK_BYTES = 256 << 10, RECORDING_LONGEST_TEXT = 4096 };

// A record's appendix is data that follows it directly. The comments say what that holds.
enum record_type {
  RECORD_END,
  RECORD_PROCESS, // struct process_times
  RECORD_MODULE,  // its path
  RECORD_NAME,    // clang's description of a variable, or a kernel's symbol
  RECORD_KERNEL,  // struct kernel_shape

  // For a trace.
  RECORD_THREAD,
  RECORD_DEPENDENCE,
  RECORD_SPAN, // one activity

  // For a profile.
  RECORD_TOTAL,   // struct total
  RECORD_CALLERS, // struct callers
  RECORD_USES,    // struct time_uses
};

struct record {
  uint8_t type;             // enum record_type
  uint8_t appendix_records; // the room that its appendix takes, right after it
  // Each an enum activity_kind. The second is the construct that a fork begins, that a join ends,
  // or that a kernel or a copy is part of.
  uint8_t kind, construct;
  int32_t thread; // the system's number for it; see also record_stream
  int64_t begin;
  uint64_t code;
  // That of a RECORD_NAME, or 0. In the total of a fork, that of a RECORD_CALLERS. In the total of
  // what a whole team meets, a record_member.
  uint64_t name;
  union {
    struct {
      int32_t id, rank;
    } process;
    struct {
      uint64_t bias, begin, end;
    } module;
    int32_t thread_type; // ompt_thread_t
    struct {
      uint64_t task;  // the subject of its span, which comes later
      int64_t parent; // when the creating task began on this thread
      uint64_t address;
      int32_t type; // ompt_dependence_type_t
    } dependence;
    struct {
      int64_t end; // 0 if the process ended first
      uint64_t subject, bytes;
      uint32_t teams;  // of a kernel on a stream
      bool is_resumed; // a later part of an untied task
    } span;
  };
};
_Static_assert(sizeof(struct record) == 64, "one cache line");
enum { RECORDS_IN_CHUNK = RECORDING_CHUNK_BYTES / sizeof(struct record) };

// A thread's number in its team, with the team's size.
static inline uint64_t record_member(uint32_t number, uint32_t team_size) {
  return (uint64_t)team_size << 32 | number;
}
static inline uint32_t member_number(uint64_t member) { return (uint32_t)member; }
static inline uint32_t member_team_size(uint64_t member) { return member >> 32; }

static inline void *record_appendix(const struct record *record) { return (void *)(record + 1); }

// A sum of periods, of which one may still be open.
struct stopwatch {
  int64_t time;
  int64_t since; // 0 while it stands
};

static inline int64_t stopwatch_read(struct stopwatch watch, int64_t now) {
  return watch.time + (watch.since ? now - watch.since : 0);
}

struct process_times {
  int64_t start, end; // 0 if it did not exit
  struct stopwatch paused;
  struct stopwatch in_constructs; // with any of the program's own threads
  int64_t without_cpu; // for which the main thread was ready to run; known if it has exited
  int32_t cpus;
  int32_t most_threads; // in regions at one time
  char name[64];
};

// All of a thread's activities of one kind, place and name.
struct total {
  uint64_t count;
  struct stopwatch time;
  int64_t wall_time; // each period divided by the size of the thread's team
  int64_t waited;    // within a construct that a team shares
  union {
    struct {
      int64_t thread_time;    // each period times the size of the team
      int64_t crowded_time;   // with more threads in regions than CPUs
      int64_t spare_time;     // that idle CPUs could have saved a team of one
      int32_t most_requested; // by a region that got one thread
    } fork;
    // What the thread did from the end of the barrier before to the end of this one.
    struct {
      int64_t work, task_time, tasks;
      uint64_t last_code;
      uint8_t last_kind; // of the constructs that share out work, or ACTIVITY_NONE
      uint8_t was_static;
    } barrier;
    struct {
      uint64_t bytes;
      // Of those that were compared with the last copy of the same host bytes.
      uint32_t unchanged, changed;
    } copy;
  };
};

// The return addresses of the calls that led to a region, the nearest first, up to a zero.
enum { MOST_CALLERS = 8 };
struct callers {
  uint64_t codes[MOST_CALLERS];
};

// A thread's part in the wall time of the constructs that the program's own threads begin. In a
// team of four, a quarter of each thread's time counts.
enum time_use { USE_UNCOUNTED, USE_WORK, USE_WAIT, USE_DEVICE, TIME_USES };
struct time_uses {
  int64_t times[TIME_USES];
  struct stopwatch in_constructs; // that this thread has begun
  // The open period.
  int64_t since;
  int32_t use, team_size;
};

// A GPU kernel's largest launch; struct tool_kernel has the meanings.
struct kernel_shape {
  uint32_t teams, threads, requested_teams;
  uint32_t registers, local_bytes;
  uint32_t resident_teams, device_threads;
  char mode[32];
};

// A device's streams stand in for threads, with numbers beyond any that Linux gives out.
enum { FIRST_STREAM = 1 << 23, STREAMS_PER_DEVICE = 1 << 10 };

static inline int32_t record_stream(int device, int stream) {
  return FIRST_STREAM + device * STREAMS_PER_DEVICE + stream;
}
