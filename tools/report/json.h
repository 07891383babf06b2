// Writes JSON through YAJL.
#pragma once

#include "support/recording_format.h"

#include <stdio.h>
#include <yajl/yajl_gen.h>

// For yajl_gen_free to end.
yajl_gen json_begin(FILE *out);

// Bytes that are not UTF-8, as in a file's name, become question marks.
void json_text(yajl_gen json, const char *text);
// Leaves the field out if the text is NULL.
void json_text_field(yajl_gen json, const char *key, const char *text);
void json_number_field(yajl_gen json, const char *key, int64_t number);
// Exact, and with three decimals.
void json_thousandths_field(yajl_gen json, const char *key, int64_t thousandths);
void json_shape_fields(yajl_gen json, const struct kernel_shape *shape);
