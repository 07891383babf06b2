// A module of PTX as a compiler writes it, read into functions and statements, and edits to its
// text.
#pragma once

#include "ptx/token.h"
#include "support/basics.h"

#include <stdbool.h>

// Here a token is any piece of the module's text, and is empty if what it stands for is absent.

// For printf's "%.*s".
#define SHOW(token) (int)(token).length, (token).text

bool ptx_begins(struct ptx_token token, const char *prefix);
bool ptx_match(struct ptx_token left, struct ptx_token right);
// The first occurrence of `text`, or an empty token.
struct ptx_token ptx_find(struct ptx_token token, const char *text);

enum { MOST_OPERANDS = 4 };

// An instruction, a directive or a label.
struct statement {
  struct ptx_token whole;
  struct ptx_token guard;     // the predicate's register
  struct ptx_token operation; // or the label's name
  struct ptx_token operands[MOST_OPERANDS];
  bool is_label;
  bool is_in_block; // within further braces, as a call or inline assembly is
};

struct function {
  struct ptx_token name;
  struct ptx_token body;        // with its braces
  struct ptx_token max_threads; // the number after .maxntid
  struct ptx_token least_teams; // ".minnctapersm" with its number
  bool is_defined, is_kernel, has_alloca, has_register_limit;
  LIST(struct statement) statements;
  LIST(struct function *) callees; // NULL for an indirect call
  size_t shared_bytes;             // at least what it declares
  // A kernel's environment: the first number of its initial value, and the bytes that each number
  // has.
  struct ptx_token environment;
  size_t environment_unit;
  unsigned visit; // for searches of the call graph
};

struct edit {
  struct ptx_token old;
  const char *text;
  size_t order;
};

struct module {
  const char *text;
  struct ptx_token target; // such as sm_90a
  bool is_for_debugger;
  bool has_extern_variables, has_dynamic_shared;
  size_t shared_bytes; // at least what it declares outside functions
  LIST(struct function *) functions;
  void *by_name; // a tsearch tree of them
  LIST(struct edit) edits;
};

struct module *ptx_read(const char *text);

// Edits must not overlap. They show only in ptx_edited_text.
void ptx_replace(struct module *module, struct ptx_token old, const char *text);
void ptx_insert_before(struct module *module, struct ptx_token place, const char *text);
void ptx_insert_after(struct module *module, struct ptx_token place, const char *text);
char *ptx_edited_text(struct module *module);
// The same for a part of the text, which must hold all the edits.
char *ptx_edited_part(struct module *module, struct ptx_token part);
