// Reads a FORMAT, one data edit descriptor at a time, and carries out the others on the way.
#ifndef TOMTE_FORTRAN_FORMAT_H
#define TOMTE_FORTRAN_FORMAT_H

#include "fortran/line.h"

enum { ABSENT = -1, MOST_NESTED_GROUPS = 6 };

// Such as ES12.4E3. A list-directed item is edited as '*', and ES as 'S'.
struct edit {
  char letter;
  bool shows_plus;
  int8_t scale; // of kP
  int8_t exponent_digits;
  int16_t width, digits;
};

struct format {
  const char *text;
  int length, position;
  int restart; // where to go on if the items outlast the format
  int depth;
  struct {
    uint16_t start, repeats;
  } groups[MOST_NESTED_GROUPS];
  struct edit edit;
  int repeats; // of that edit, still to come
};

struct edit format_next(struct format *format, struct line *line);
// Goes on to the first data edit descriptor or colon, or to the end.
void format_finish(struct format *format, struct line *line);

#endif
