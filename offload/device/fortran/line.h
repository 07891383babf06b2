// Text on its way to standard output. A line that fits the buffer is printed in one piece.
#ifndef TOMTE_FORTRAN_LINE_H
#define TOMTE_FORTRAN_LINE_H

#include "fortran/platform.h"

struct line {
  int column; // how many characters the line has so far
  int blanks; // skipped, and written only if something follows
  int used;
  char text[140];
};

void line_put(struct line *line, char character);
void line_repeat(struct line *line, char character, int count);
void line_end(struct line *line);
void line_flush(struct line *line);

#endif
