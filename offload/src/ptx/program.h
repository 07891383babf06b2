// Modules of PTX as lists of top-level statements, and the names that link them. The statements
// stay text, so one that is not understood comes out as it went in.
#pragma once

#include "ptx/arena.h"

struct ptx_module {
  struct ptx_module *next;
  struct ptx_statement *first;
  struct ptx_statement *target; // its .target directive, or NULL
  int version, architecture;    // 73 for PTX 7.3, and 52 for sm_52
};

// A directive, a declaration or a definition.
struct ptx_statement {
  struct ptx_statement *next, *next_of_symbol;
  struct ptx_module *module;
  struct ptx_symbol *symbol; // NULL for a directive
  const char *text;
  const char *name; // where `text` has it
  const char *body; // where `text` has a function's opening brace, or NULL
  bool is_definition;
};

struct ptx_symbol {
  struct ptx_token name;           // ends in a zero byte
  const struct ptx_module *module; // NULL if all modules can name it
  enum { SYMBOL_FUNCTION, SYMBOL_KERNEL, SYMBOL_VARIABLE, SYMBOL_OTHER } kind;
  struct ptx_statement *statements;
  bool is_kept;
  struct ptx_symbol *next_to_visit;

  // What the passes have found out about a function.
  enum finding { UNEXAMINED, ACCEPTED, REFUSED } stack_finding, copy_finding;
  size_t stack_bytes, copy_bytes;
};

struct ptx_program {
  struct arena arena;
  struct ptx_module *modules;
  void *symbols; // a tsearch tree
};

// Each module ends in a zero byte. Malformed text is safe, and is left for the driver to refuse.
void ptx_program_read(struct ptx_program *program, const char *modules, size_t size);
void ptx_program_free(struct ptx_program *program);

// What the name means in the module, or NULL.
struct ptx_symbol *ptx_find(const struct ptx_program *program, const struct ptx_module *module,
                            struct ptx_token name);
// The definition of a function that has exactly one. NULL otherwise, or if `symbol` is NULL.
struct ptx_statement *ptx_function_definition(const struct ptx_symbol *symbol);

// The text is one statement.
struct ptx_statement *ptx_add_after(struct ptx_program *program, struct ptx_statement *previous,
                                    const char *text);
// Gives a function's definition another body, from brace to brace. The parameters are all that
// comes between the name and the body, or NULL to keep that.
void ptx_replace(struct ptx_program *program, struct ptx_statement *definition,
                 const char *parameters, const char *body);
// The module may then use the instructions of that architecture.
void ptx_require_architecture(struct ptx_program *program, struct ptx_module *module,
                              int architecture);

// Marks the symbol for ptx_program_write, with all that it refers to. `symbol` may be NULL.
void ptx_keep(struct ptx_program *program, struct ptx_symbol *symbol);
// The modules with only the kept symbols, in the form that was read. The caller frees the text.
char *ptx_program_write(const struct ptx_program *program, size_t *size);
