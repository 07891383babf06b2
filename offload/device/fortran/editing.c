#include "fortran/editing.h"

#include "fortran/decimal.h"
#include "fortran/real_functions.h"

#include <float.h>

enum { LIST_LINE_LENGTH = 79 };

void start_list_item(struct line *line, int length) {
  if (line->column && line->column + 1 + length > LIST_LINE_LENGTH)
    line_end(line);
  line_put(line, ' ');
}

static void require_letter(struct edit edit, const char *letters) {
  while (*letters && *letters != edit.letter)
    letters++;
  if (!*letters && edit.letter != 'G' && edit.letter != LIST_DIRECTED)
    fail_with_text("an edit descriptor in a target region does not suit the type of its item");
}

// Pads the field for a text of this length. If that does not fit, fills it with stars instead.
static NOINLINE bool start_field(struct line *line, struct edit edit, int length) {
  bool fits = edit.width <= 0 || length <= edit.width;
  if (edit.letter == LIST_DIRECTED)
    start_list_item(line, length);
  else
    line_repeat(line, fits ? ' ' : '*', fits ? edit.width - length : edit.width);
  return fits;
}

static int count_digits(uint64_t value, uint32_t base) {
  int count = 0;
  for (; value; value /= base)
    count++;
  return count;
}

static NOINLINE void put_digits(struct line *line, uint64_t value, uint32_t base, int count) {
  while (count-- > 0) {
    uint64_t rest = value;
    for (int place = 0; place < count && rest; place++)
      rest /= base;
    line_put(line, "0123456789ABCDEF"[rest % base]);
  }
}

static char sign_of(bool is_negative, struct edit edit) {
  if (is_negative)
    return '-';
  return edit.shows_plus ? '+' : '\0';
}

NOINLINE void edit_integer(struct line *line, struct edit edit, int64_t value, size_t size) {
  require_letter(edit, "IBOZ");
  uint32_t base = edit.letter == 'B' ? 2 : edit.letter == 'O' ? 8 : edit.letter == 'Z' ? 16 : 10;
  char sign = base == 10 ? sign_of(value < 0, edit) : '\0';
  uint64_t magnitude = sign == '-' ? -(uint64_t)value : value & UINT64_MAX >> (64 - 8 * size);
  int least = edit.digits == ABSENT || edit.letter == 'G' ? 1 : edit.digits;
  int count = MAX(count_digits(magnitude, base), least);
  // Iw.0 writes a zero as blanks, and at least one.
  if (!count) {
    line_repeat(line, ' ', MAX((int)edit.width, 1));
    return;
  }
  if (!start_field(line, edit, (sign != 0) + count))
    return;
  line_repeat(line, sign, sign != 0);
  put_digits(line, magnitude, base, count);
}

void edit_logical(struct line *line, struct edit edit, bool value) {
  require_letter(edit, "L");
  start_field(line, edit, 1);
  line_put(line, value ? 'T' : 'F');
}

NOINLINE void edit_text(struct line *line, struct edit edit, const char *text, size_t length) {
  require_letter(edit, "A");
  if (edit.width > 0) {
    length = MIN(length, (size_t)edit.width);
    line_repeat(line, ' ', edit.width - (int)length);
  }
  for (size_t index = 0; index < length; index++) {
    if (edit.letter == LIST_DIRECTED && line->column >= LIST_LINE_LENGTH)
      start_list_item(line, 1);
    line_put(line, text[index]);
  }
}

// ---- Real numbers -----------------------------------------------------------------------------

// How a number is to be written.
struct layout {
  const char *word; // Inf or NaN, in place of all below but the sign
  char sign;
  bool has_leading_zero;
  int point;    // how many of the number's digits come before the point; may be negative
  int decimals; // places after it
  char exponent_letter;
  int exponent, exponent_digits; // no digits for no exponent
  int trailing_blanks;
};

static int length_of(const struct layout *layout) {
  int sign = layout->sign != 0;
  if (layout->word)
    return sign + 3;
  int exponent =
      layout->exponent_digits ? (layout->exponent_letter != 0) + 1 + layout->exponent_digits : 0;
  return sign + layout->has_leading_zero + MAX(layout->point, 0) + 1 + layout->decimals + exponent +
         layout->trailing_blanks;
}

static uint32_t exponent_magnitude(const struct layout *layout) {
  return layout->exponent < 0 ? -layout->exponent : layout->exponent;
}

static NOINLINE void put_real(struct line *line, const struct layout *layout,
                              const struct decimal *number) {
  line_repeat(line, layout->sign, layout->sign != 0);
  if (layout->word) {
    for (const char *next = layout->word; *next; next++)
      line_put(line, *next);
    return;
  }
  line_repeat(line, '0', layout->has_leading_zero);
  for (int index = MIN(layout->point, 0); index <= layout->point + layout->decimals; index++) {
    line_repeat(line, '.', index == layout->point);
    line_repeat(line, (char)('0' + decimal_digit(number, index)),
                index < layout->point + layout->decimals);
  }
  if (layout->exponent_digits) {
    line_repeat(line, layout->exponent_letter, layout->exponent_letter != 0);
    line_put(line, layout->exponent < 0 ? '-' : '+');
    put_digits(line, exponent_magnitude(layout), 10, layout->exponent_digits);
  }
  line_repeat(line, ' ', layout->trailing_blanks);
}

static void lay_out_fixed(struct layout *layout, struct decimal *number, int decimals, int scale) {
  number->exponent += number->count ? scale : 0;
  decimal_round(number, number->exponent + decimals);
  layout->point = number->exponent;
  layout->decimals = decimals;
}

static void lay_out_exponent(struct layout *layout, struct decimal *number, struct edit edit) {
  int point = edit.letter == 'S' ? 1 : edit.scale;
  layout->point = point;
  layout->decimals = point > 0 ? edit.digits - point + 1 : edit.digits;
  decimal_round(number, point + layout->decimals);
  layout->exponent = number->count ? number->exponent - point : 0;
  int needed = MAX(count_digits(exponent_magnitude(layout), 10), 1);
  bool is_free = edit.exponent_digits == ABSENT;
  bool is_g0 = edit.letter == 'G' && edit.width == 0;
  layout->exponent_letter = edit.letter == 'D' ? 'D' : 'E';
  if (is_free && needed > 2 && edit.width != ABSENT && !is_g0)
    layout->exponent_letter = '\0';
  layout->exponent_digits = MAX(needed, is_free ? (is_g0 ? 1 : 2) : edit.exponent_digits);
  if (edit.exponent_digits > 0 && needed > edit.exponent_digits)
    layout->trailing_blanks = edit.width; // so that it does not fit
}

// G is F if the point then falls among the significant digits, and otherwise E.
static void lay_out_general(struct layout *layout, struct decimal *number, struct edit edit,
                            double value) {
  decimal_round(number, edit.digits);
  if (number->exponent < 0 || number->exponent > edit.digits) {
    decimal_exact(number, value); // a scale factor changes how many digits E shows
    lay_out_exponent(layout, number, edit);
    return;
  }
  lay_out_fixed(layout, number, edit.digits - (number->count ? number->exponent : 1), 0);
  if (edit.width > 0)
    layout->trailing_blanks = 2 + (edit.exponent_digits > 0 ? edit.exponent_digits : 2);
}

static void lay_out_shortest(struct layout *layout, struct decimal *number, struct edit edit,
                             double value, size_t size) {
  // flang chooses the form of a list-directed item by its value rounded to one digit.
  decimal_exact(number, value);
  decimal_round(number, 1);
  int rounded_exponent = number->exponent;
  decimal_shortest(number, value, size);
  int exponent = edit.letter == LIST_DIRECTED ? rounded_exponent : number->exponent;
  if (exponent >= 0 && exponent <= (size == sizeof(float) ? FLT_DIG : DBL_DIG)) {
    lay_out_fixed(layout, number, MAX(number->count - number->exponent, 0), 0);
    return;
  }
  edit.scale = (int8_t)(edit.letter == LIST_DIRECTED ? 1 : edit.scale);
  edit.digits = (int16_t)(number->count - (edit.scale > 0));
  lay_out_exponent(layout, number, edit);
}

static NOINLINE void lay_out(struct layout *layout, struct decimal *number, struct edit edit,
                             double value, size_t size) {
  *layout = (struct layout){.sign = sign_of(__builtin_signbit(value), edit)};
  if (!isfinite(value)) {
    layout->word = __builtin_isnan(value) ? "NaN" : "Inf";
    layout->sign = __builtin_isnan(value) ? '\0' : layout->sign;
    return;
  }
  if (edit.digits == ABSENT) {
    lay_out_shortest(layout, number, edit, value, size);
  } else {
    decimal_exact(number, value);
    if (edit.letter == 'F')
      lay_out_fixed(layout, number, edit.digits, edit.scale);
    else if (edit.letter == 'G')
      lay_out_general(layout, number, edit, value);
    else
      lay_out_exponent(layout, number, edit);
  }
  layout->has_leading_zero =
      layout->point <= 0 && (!layout->decimals || length_of(layout) < edit.width);
}

NOINLINE void edit_real(struct line *line, struct edit edit, double value, size_t size) {
  require_letter(edit, "FESD");
  struct decimal number;
  struct layout layout;
  lay_out(&layout, &number, edit, value, size);
  if (start_field(line, edit, length_of(&layout)))
    put_real(line, &layout, &number);
}

NOINLINE void edit_list_complex(struct line *line, double real, double imaginary, size_t size) {
  const struct edit edit = LIST_EDIT;
  struct decimal number;
  struct layout layout;
  lay_out(&layout, &number, edit, real, size);
  start_list_item(line, length_of(&layout) + 2);
  line_put(line, '(');
  put_real(line, &layout, &number);
  line_put(line, ',');
  lay_out(&layout, &number, edit, imaginary, size);
  if (line->column + length_of(&layout) + 1 > LIST_LINE_LENGTH)
    line_end(line); // flang starts this line with no blank
  put_real(line, &layout, &number);
  line_put(line, ')');
}
