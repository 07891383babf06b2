#include "fortran/line.h"

NOINLINE void line_flush(struct line *line) {
  line->text[line->used] = '\0';
  if (line->used)
    print_text(line->text);
  line->used = 0;
}

NOINLINE void line_put(struct line *line, char character) {
  for (; line->blanks >= 0; line->blanks--, line->column++) {
    if (line->used == sizeof line->text - 1)
      line_flush(line);
    line->text[line->used++] = line->blanks ? ' ' : character;
  }
  line->blanks = 0;
}

NOINLINE void line_repeat(struct line *line, char character, int count) {
  for (; count > 0; count--)
    line_put(line, character);
}

void line_end(struct line *line) {
  line->blanks = 0;
  line_put(line, '\n');
  line->column = 0;
  line_flush(line);
}
