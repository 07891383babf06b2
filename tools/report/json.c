#include "report/json.h"

#include "report/profile.h"
#include "report/trace.h"

const bool json_is_built = true;

static void print(void *out, const char *text, size_t length) {
  fwrite_unlocked(text, 1, length, out);
}

yajl_gen json_begin(FILE *out) {
  yajl_gen json = yajl_gen_alloc(NULL);
  if (!json)
    give_up("out of memory");
  yajl_gen_config(json, yajl_gen_print_callback, print, out);
  return json;
}

// Of the character that begins there, or 0 if none does. Both libc's test and YAJL's let through
// sequences that Unicode forbids.
static int character_length(const unsigned char *at) {
  static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
  int length = *at < 0x80   ? 1
               : *at < 0xc0 ? 0
               : *at < 0xe0 ? 2
               : *at < 0xf0 ? 3
               : *at < 0xf8 ? 4
                            : 0;
  uint32_t value = *at & 0x7f >> length;
  for (int index = 1; index < length; index++) {
    if ((at[index] & 0xc0) != 0x80)
      return 0;
    value = value << 6 | (at[index] & 0x3f);
  }
  bool is_surrogate = value >= 0xd800 && value <= 0xdfff;
  return value >= least[length] && value <= 0x10ffff && !is_surrogate ? length : 0;
}

void json_text(yajl_gen json, const char *text) {
  char *mended = NULL;
  for (size_t at = 0, length = 0; text[at]; at += length ?: 1) {
    if ((length = character_length((const unsigned char *)text + at)))
      continue;
    mended = mended ?: new_text("%s", text);
    mended[at] = '?';
  }
  yajl_gen_string(json, (const unsigned char *)(mended ?: text), strlen(text));
  free(mended);
}

void json_text_field(yajl_gen json, const char *key, const char *text) {
  if (!text)
    return;
  json_text(json, key);
  json_text(json, text);
}

void json_number_field(yajl_gen json, const char *key, int64_t number) {
  json_text(json, key);
  yajl_gen_integer(json, number);
}

void json_thousandths_field(yajl_gen json, const char *key, int64_t thousandths) {
  char digits[32];
  thousandths = thousandths < 0 ? 0 : thousandths;
  json_text(json, key);
  yajl_gen_number(
      json, digits,
      snprintf(digits, sizeof digits, "%ld.%03ld", thousandths / 1000, thousandths % 1000));
}

void json_shape_fields(yajl_gen json, const struct kernel_shape *shape) {
  json_number_field(json, "teams", shape->teams);
  json_number_field(json, "threads", shape->threads);
  json_text_field(json, "mode", shape->mode);
  json_number_field(json, "registers", shape->registers);
  json_number_field(json, "local_bytes", shape->local_bytes);
  json_thousandths_field(json, "occupancy", (int64_t)(1000 * shape_occupancy(shape)));
}
