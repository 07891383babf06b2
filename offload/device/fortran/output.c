// PRINT and WRITE to standard output. A statement is a call to begin it, one for each item and one
// to end it.
#include "fortran/descriptor.h"
#include "fortran/editing.h"

enum { ERROR_UNIT = 0, OUTPUT_UNIT = 6 };

// Every thread of a GPU may have one at once, so it is small.
struct statement {
  struct format format; // without text if the statement is list-directed
  struct line line;
  bool follows_text, stays_on_line;
};

NOINLINE struct statement *_FortranAioBeginExternalFormattedOutput(const char *format,
                                                                   size_t length,
                                                                   const struct descriptor *array,
                                                                   int unit, const char *file,
                                                                   int source_line) {
  if (unit != OUTPUT_UNIT && unit != ERROR_UNIT)
    fail_with_text("a target region can write only to standard output and standard error");
  if (array) {
    format = array->base;
    length = element_count(array) * array->element_size;
  }
  struct statement *statement = require_memory(sizeof *statement);
  *statement = (struct statement){.format = {.text = format, .length = (int)length}};
  return statement;
}

struct statement *_FortranAioBeginExternalListOutput(int unit, const char *file, int source_line) {
  return _FortranAioBeginExternalFormattedOutput(NULL, 0, NULL, unit, file, source_line);
}

bool _FortranAioSetAdvance(struct statement *statement, const char *word, size_t length) {
  statement->stays_on_line = length && (*word == 'n' || *word == 'N');
  return true;
}

// For IOSTAT= and the like. What goes wrong here ends the program all the same.
void _FortranAioEnableHandlers(struct statement *statement, bool status, bool error, bool end,
                               bool end_of_record, bool message) {}

NOINLINE int _FortranAioEndIoStatement(struct statement *statement) {
  if (statement->format.text)
    format_finish(&statement->format, &statement->line);
  if (statement->stays_on_line)
    line_flush(&statement->line);
  else
    line_end(&statement->line);
  free(statement);
  return 0;
}

static NOINLINE struct edit next_edit(struct statement *statement) {
  statement->follows_text = false;
  return statement->format.text ? format_next(&statement->format, &statement->line) : LIST_EDIT;
}

static bool put_integer(struct statement *statement, int64_t value, size_t size) {
  edit_integer(&statement->line, next_edit(statement), value, size);
  return true;
}

static bool put_real_item(struct statement *statement, double value, size_t size) {
  edit_real(&statement->line, next_edit(statement), value, size);
  return true;
}

static bool put_complex(struct statement *statement, double real, double imaginary, size_t size) {
  if (statement->format.text)
    return put_real_item(statement, real, size) && put_real_item(statement, imaginary, size);
  statement->follows_text = false;
  edit_list_complex(&statement->line, real, imaginary, size);
  return true;
}

#define DEFINE_INTEGER_OUTPUT(bits)                                                                \
  bool _FortranAioOutputInteger##bits(struct statement *statement, int##bits##_t value) {          \
    return put_integer(statement, value, sizeof value);                                            \
  }

#define DEFINE_REAL_OUTPUT(bits, real)                                                             \
  bool _FortranAioOutputReal##bits(struct statement *statement, real value) {                      \
    return put_real_item(statement, value, sizeof value);                                          \
  }                                                                                                \
  bool _FortranAioOutputComplex##bits(struct statement *statement, real x, real y) {               \
    return put_complex(statement, x, y, sizeof x);                                                 \
  }

DEFINE_INTEGER_OUTPUT(8)
DEFINE_INTEGER_OUTPUT(16)
DEFINE_INTEGER_OUTPUT(32)
DEFINE_INTEGER_OUTPUT(64)
DEFINE_REAL_OUTPUT(32, float)
DEFINE_REAL_OUTPUT(64, double)

bool _FortranAioOutputLogical(struct statement *statement, bool value) {
  edit_logical(&statement->line, next_edit(statement), value);
  return true;
}

// List-directed texts follow each other without a blank.
NOINLINE bool _FortranAioOutputAscii(struct statement *statement, const char *text, size_t length) {
  if (!statement->format.text && !statement->follows_text)
    start_list_item(&statement->line, (int)MIN(length, (size_t)1));
  edit_text(&statement->line, next_edit(statement), text, length);
  statement->follows_text = true;
  return true;
}

static void put_element(struct statement *statement, const char *at, int type, size_t size) {
  if (type_is_integer(type))
    put_integer(statement, integer_at(at, size), size);
  else if (type_is_logical(type))
    _FortranAioOutputLogical(statement, integer_at(at, size));
  else if (type == TYPE_REAL_4 || type == TYPE_REAL_8)
    put_real_item(statement, real_at(at, size), size);
  else if (type == TYPE_COMPLEX_4 || type == TYPE_COMPLEX_8)
    put_complex(statement, real_at(at, size / 2), real_at(at + size / 2, size / 2), size / 2);
  else if (type == TYPE_CHARACTER)
    _FortranAioOutputAscii(statement, at, size);
  else
    fail_with_text("a target region can print only the usual kinds of the intrinsic types");
}

NOINLINE bool _FortranAioOutputDescriptor(struct statement *statement,
                                          const struct descriptor *array) {
  for (size_t index = 0, count = element_count(array); index < count; index++)
    put_element(statement, element_at(array, index), array->type, array->element_size);
  return true;
}
