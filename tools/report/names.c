#include "report/names.h"

#include "support/basics.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>

enum { LONGEST_NAME = 48 };

// A program with C++ names has brought this library to the machine.
static char *demangle(const char *symbol) {
  static char *(*demangler)(const char *, char *, size_t *, int *);
  void *library = demangler ? NULL : dlopen("libstdc++.so.6", RTLD_LAZY);
  if (library)
    *(void **)&demangler = dlsym(library, "__cxa_demangle");
  return demangler ? demangler(symbol, NULL, NULL, NULL) : NULL;
}

// Drops all that is in brackets, apart from the brackets of an operator's name.
static void drop_brackets(char *text) {
  char *kept = text;
  int depth = 0;
  for (const char *at = text; *at; at++) {
    const char *sign = after_prefix(at, "operator");
    if (sign && !isalnum((unsigned char)*sign) && *sign != '_') {
      size_t length = sign - at + (*sign == '(' || *sign == '[' ? 2 : strspn(sign, "<>=-"));
      if (depth == 0)
        kept = (char *)memmove(kept, at, length) + length;
      at += length - 1;
    } else if (strchr("<([{", *at)) {
      depth++;
    } else if (strchr(">)]}", *at)) {
      depth -= depth > 0;
    } else if (depth == 0) {
      *kept++ = *at;
    }
  }
  *kept = '\0';
}

// Wherever it is a whole word.
static void erase(char *text, const char *part) {
  for (char *at = text; (at = strstr(at, part));) {
    char *rest = at + strlen(part);
    if (*rest && *rest != ':' && *rest != ' ')
      at = rest;
    else
      memmove(at, rest, strlen(rest) + 1);
  }
}

// The function and its innermost scope. A lambda goes by the function that holds it.
static char *shorten(char *text) {
  drop_brackets(text);
  for (const char *const *qualifier = (const char *const[]){" const", " &&", " &", NULL};
       *qualifier; qualifier++)
    erase(text, *qualifier);
  char *lambda = strstr(text, "::::operator()");
  if (lambda)
    *lambda = '\0';
  // Only the name of a template has the return type before it.
  char *blank = strstr(text, "operator ") ? NULL : strrchr(text, ' ');
  const char *scope = "", *name = "";
  for (char *rest = blank && blank[1] ? blank + 1 : text, *word; (word = strsep(&rest, ":"));) {
    scope = *word ? name : scope;
    name = *word ? word : name;
  }
  return new_text("%s%s%s", scope, *scope ? "::" : "", name);
}

// gfortran's __module_MOD_name, and flang's _QMmodulePname.
static char *from_fortran(const char *symbol) {
  const char *module = after_prefix(symbol, "__"), *middle = strstr(symbol, "_MOD_");
  if (module && middle >= module)
    return new_text("%.*s::%s", (int)(middle - module), module, middle + strlen("_MOD_"));
  if (!after_prefix(symbol, "_Q"))
    return NULL;
  const char *name = symbol + strlen(symbol);
  while (!isupper((unsigned char)name[-1]))
    name--;
  if (!(module = after_prefix(symbol, "_QM")))
    return new_text("%s", name);
  return new_text("%.*s::%s", (int)strcspn(module, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"), module, name);
}

// __omp_offloading_DEVICE_FILE_function_lLINE, perhaps with more behind it.
static char *strip_kernel(char *symbol, int *line) {
  int skipped = 0;
  (void)sscanf(symbol, "__omp_offloading_%*x_%*x_%n", &skipped);
  char *last = NULL;
  for (char *at = symbol + skipped; skipped && (at = strstr(at, "_l")); at++)
    last = isdigit((unsigned char)at[2]) ? at : last;
  if (last) {
    *line = (int)strtol(last + 2, NULL, 10);
    *last = '\0';
  }
  return symbol + skipped;
}

// gcc adds ._omp_fn.0 or $_omp_fn$0, and clang .omp_outlined or .omp_outlined.1.
static int strip_suffix(char *symbol) {
  char *suffix = symbol + strcspn(symbol, ".$");
  if (suffix == symbol)
    return 0;
  int part =
      strstr(suffix, "omp") ? 1 + (int)strtol(suffix + strcspn(suffix, "0123456789"), NULL, 10) : 0;
  *suffix = '\0';
  return part;
}

struct function_name name_of_function(const char *symbol) {
  struct function_name name = {0};
  char *copy = new_text("%s", symbol);
  char *plain = strip_kernel(copy, &name.line);
  name.part = strip_suffix(plain);
  char *demangled = after_prefix(plain, "_Z") ? demangle(plain) : NULL;
  name.text = demangled ? shorten(demangled) : from_fortran(plain) ?: new_text("%s", plain);
  if (strlen(name.text) > LONGEST_NAME)
    strcpy(name.text + LONGEST_NAME - strlen("..."), "...");
  free(demangled);
  free(copy);
  return name;
}
