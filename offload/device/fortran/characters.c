// The intrinsics for characters of the default kind that flang does not expand in line.
#include "fortran/arrays.h"

static size_t trimmed_length(const char *text, size_t length) {
  while (length && text[length - 1] == ' ')
    length--;
  return length;
}

static void make_result(struct descriptor *result, const struct descriptor *text, size_t length) {
  if (text->type != TYPE_CHARACTER)
    fail_with_text("a target region can use only characters of the default kind");
  result->element_size = length;
  take_shape(result, text);
  give_memory(result);
}

void _FortranATrim(struct descriptor *result, const struct descriptor *text, const char *file,
                   int line) {
  make_result(result, text, trimmed_length(text->base, text->element_size));
  copy_elements(result, text);
}

void _FortranARepeat(struct descriptor *result, const struct descriptor *text, int64_t count,
                     const char *file, int line) {
  if (count < 0)
    fail_with_text("REPEAT has a negative number of copies");
  make_result(result, text, count * text->element_size);
  for (size_t at = 0; at < result->element_size; at++)
    result->base[at] = text->base[at % text->element_size];
}

void _FortranAAdjustl(struct descriptor *result, const struct descriptor *texts, const char *file,
                      int line) {
  size_t length = texts->element_size;
  make_result(result, texts, length);
  for (size_t index = 0; index < element_count(texts); index++) {
    const char *text = element_at(texts, index);
    size_t blanks = 0;
    while (blanks < length && text[blanks] == ' ')
      blanks++;
    copy_element(element_at(result, index), length, text + blanks, length - blanks);
  }
}

void _FortranAAdjustr(struct descriptor *result, const struct descriptor *texts, const char *file,
                      int line) {
  size_t length = texts->element_size;
  make_result(result, texts, length);
  for (size_t index = 0; index < element_count(texts); index++) {
    const char *text = element_at(texts, index);
    char *adjusted = element_at(result, index);
    size_t kept = trimmed_length(text, length);
    copy_element(adjusted, length - kept, NULL, 0);
    copy_element(adjusted + length - kept, kept, text, kept);
  }
}

// These three give a position counted from 1, or 0 for none.
size_t _FortranAIndex1(const char *text, size_t length, const char *part, size_t part_length,
                       bool from_end) {
  for (size_t tried = 0; tried + part_length <= length; tried++) {
    size_t start = from_end ? length - part_length - tried : tried;
    size_t matched = 0;
    while (matched < part_length && text[start + matched] == part[matched])
      matched++;
    if (matched == part_length)
      return start + 1;
  }
  return 0;
}

static size_t find_character(const char *text, size_t length, const char *set, size_t set_length,
                             bool from_end, bool is_in_set) {
  for (size_t tried = 0; tried < length; tried++) {
    size_t at = from_end ? length - 1 - tried : tried;
    if ((_FortranAIndex1(set, set_length, text + at, 1, false) != 0) == is_in_set)
      return at + 1;
  }
  return 0;
}

size_t _FortranAScan1(const char *text, size_t length, const char *set, size_t set_length,
                      bool from_end) {
  return find_character(text, length, set, set_length, from_end, true);
}

size_t _FortranAVerify1(const char *text, size_t length, const char *set, size_t set_length,
                        bool from_end) {
  return find_character(text, length, set, set_length, from_end, false);
}
