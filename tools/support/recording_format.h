// What the recorder leaves for `tomte trace` and `tomte profile`.
//
// The command makes a folder, and each process maps a file of its own there. Nothing has to be
// flushed, so a recording survives a crash. A file is a series of chunks, each filled by one
// thread with records up to the first zero one.
#pragma once

#include <stdint.h>

#define RECORDING_FOLDER_VARIABLE "TOMTE_RECORDING_FOLDER"
// If set, a thread keeps one record for each construct, and adds to it.
#define RECORDING_TOTALS_VARIABLE "TOMTE_RECORDING_TOTALS"
#define RECORDING_FILE_PREFIX "process-"

enum { RECORDING_CHUNK_BYTES = 256 << 10, RECORDING_LONGEST_TEXT = 4096 };

enum record_type {
  RECORD_END,
  // Each of these is followed by a text, which fills `text_records`.
  RECORD_PROCESS, // its name
  RECORD_MODULE,  // its path
  RECORD_NAME,    // clang's description of a variable

  RECORD_THREAD,
  RECORD_DEPENDENCE,
  RECORD_SPAN,  // one activity
  RECORD_TOTAL, // all of a thread's activities of one kind, place and variable
};

struct record {
  _Alignas(64) uint8_t type; // enum record_type
  uint8_t text_records;
  uint8_t kind, construct; // enum activity_kind
  int32_t thread;          // the system's number for it; see also record_stream
  int64_t begin;           // in nanoseconds; of a total, when an unfinished activity began, or 0
  uint64_t code;
  uint64_t name; // the hash of a RECORD_NAME's text, or 0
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
    } span;
    struct {
      uint64_t count;
      int64_t time;
      uint64_t bytes;
      union {
        int64_t waited;
        uint64_t repeats; // of a copy
      };
    } total;
  };
};
_Static_assert(sizeof(struct record) == 64, "one cache line");
enum { RECORDS_IN_CHUNK = RECORDING_CHUNK_BYTES / sizeof(struct record) };

// A device's streams stand in for threads, with numbers beyond any that Linux gives out.
enum { FIRST_STREAM = 1 << 23, STREAMS_PER_DEVICE = 1 << 10 };

static inline int32_t record_stream(int device, int stream) {
  return FIRST_STREAM + device * STREAMS_PER_DEVICE + stream;
}
