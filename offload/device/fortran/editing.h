// Writes one value as an edit descriptor says, with the same text as flang's library on the host.
#ifndef TOMTE_FORTRAN_EDITING_H
#define TOMTE_FORTRAN_EDITING_H

#include "fortran/format.h"

enum { LIST_DIRECTED = '*' };
#define LIST_EDIT                                                                                  \
  ((struct edit){                                                                                  \
      .letter = LIST_DIRECTED, .exponent_digits = ABSENT, .width = ABSENT, .digits = ABSENT})

// Starts a list-directed item of this length: with a blank, on a new line if it would not fit.
void start_list_item(struct line *line, int length);

void edit_integer(struct line *line, struct edit edit, int64_t value, size_t size);
void edit_real(struct line *line, struct edit edit, double value, size_t size);
void edit_list_complex(struct line *line, double real, double imaginary, size_t size);
void edit_logical(struct line *line, struct edit edit, bool value);
void edit_text(struct line *line, struct edit edit, const char *text, size_t length);

#endif
