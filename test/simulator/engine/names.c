// Debug information does not say what an instruction accesses, and heap blocks have no type. But it
// gives the line and column of the access. So this reads the expression there, such as
// `member->deque.top`, looks up the type of its variable, and follows the members.
#include "names.h"

#include "report.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <regex.h>
#include <search.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct known_code {
  const void *code;
  struct names names;
};

// Finds the first match of an extended regular expression.
static bool find(const char *pattern, char *text, char **start, char **end) {
  regex_t compiled;
  regmatch_t match;
  regcomp(&compiled, pattern, REG_EXTENDED);
  bool found = regexec(&compiled, text, 1, &match, 0) == 0;
  regfree(&compiled);
  if (found) {
    *start = text + match.rm_so;
    *end = text + match.rm_eo;
  }
  return found;
}

// The line and the next two, as one. NULL if the file cannot be read.
static char *read_source(const char *path, int line) {
  static char text[1024];
  FILE *file = fopen(path, "r");
  if (!file)
    return NULL;
  text[0] = '\0';
  for (int number = 1, length = 0; number <= line + 2; number++)
    if (fgets(text + length, (int)sizeof text - length, file) && number >= line)
      length = (int)strlen(text);
  fclose(file);
  return text;
}

#define NAME "[[:alpha:]_][[:alnum:]_]*"
#define SUBSCRIPT "\\[[^]]*\\]"
#define VARIABLE_WITH_MEMBERS NAME "(" SUBSCRIPT "|(\\.|->)" NAME ")*"

// A write's column is that of its operator, or of a call whose first argument is the address. So
// the expression follows a call or a prefix operator, and otherwise starts before the column.
// Returns it without its subscripts.
static const char *expression_at(char *text, int column) {
  char *at = text + column - 1, *start = NULL, *end = NULL;
  if (find("^(" NAME "\\(|(\\+\\+|--)[[:alpha:](*])", at, &start, &end)) {
    find(VARIABLE_WITH_MEMBERS, end - 1, &start, &end);
  } else {
    char *next = NULL, *next_end = text;
    while (find(VARIABLE_WITH_MEMBERS, next_end, &next, &next_end) && next <= at)
      start = next, end = next_end;
  }
  if (!start)
    return "something";
  *end = '\0';
  for (char *subscript = NULL; find(SUBSCRIPT, start, &subscript, &end);)
    memmove(subscript, end, strlen(end) + 1);
  return start;
}

// Makes `die` the structure that it is, points to or is an array of.
static bool go_to_structure(Dwarf_Die *die) {
  Dwarf_Attribute type;
  while (dwarf_tag(die) != DW_TAG_structure_type && dwarf_tag(die) != DW_TAG_union_type)
    if (!dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &type), die))
      return false;
  return true;
}

// Also looks in members that have no name.
static bool find_member(Dwarf_Die *structure, const char *name, Dwarf_Die *found) {
  Dwarf_Die member;
  for (int end = dwarf_child(structure, &member); !end; end = dwarf_siblingof(&member, &member)) {
    const char *own_name = dwarf_diename(&member);
    Dwarf_Die inner = member;
    if (own_name && strcmp(own_name, name) == 0) {
      *found = member;
      return true;
    }
    if (!own_name && go_to_structure(&inner) && find_member(&inner, name, found))
      return true;
  }
  return false;
}

// An inlined copy of a function may list only some of the original's variables.
static bool find_variable(Dwarf_Die *scopes, int scope_count, const char *name, Dwarf_Die *found) {
  for (Dwarf_Die *scope = scopes; scope < scopes + scope_count; scope++) {
    Dwarf_Attribute origin;
    Dwarf_Die original = *scope;
    dwarf_formref_die(dwarf_attr(scope, DW_AT_abstract_origin, &origin), &original);
    if (dwarf_getscopevar(&original, 1, name, 0, NULL, 0, 0, found) >= 0)
      return true;
  }
  return false;
}

static void print_field(FILE *out, const char *expression, const char *path, Dwarf_Die *scopes,
                        int scope_count) {
  char *names = strdupa(expression), *name = strtok(names, ".->");
  Dwarf_Die die;
  const char *structure = NULL, *member = NULL;
  bool is_known = name && find_variable(scopes, scope_count, name, &die);
  while (is_known && (name = strtok(NULL, ".->"))) {
    is_known = go_to_structure(&die);
    if (is_known && dwarf_diename(&die)) {
      structure = dwarf_diename(&die);
      member = expression + (name - names);
    }
    is_known = is_known && find_member(&die, name, &die);
  }
  if (is_known && structure)
    fprintf(out, "struct %s.%s", structure, member);
  else
    fprintf(out, "%s of %s", expression, basename(path));
}

// With the folder that it is in.
static const char *short_path(const char *path) {
  const char *name = basename(path);
  const char *slash = name > path ? memrchr(path, '/', name - 1 - path) : NULL;
  return slash ? slash + 1 : path;
}

static void print_place(FILE *out, Dwarf_Die *innermost, const char *path, int line) {
  fprintf(out, "%s:%d", short_path(path), line);
  Dwarf_Die *scopes = NULL;
  int count = dwarf_getscopes_die(innermost, &scopes);
  for (int i = 0; i < count; i++)
    if (dwarf_tag(&scopes[i]) == DW_TAG_subprogram ||
        dwarf_tag(&scopes[i]) == DW_TAG_inlined_subroutine)
      fprintf(out, " in %s", dwarf_diename(&scopes[i]));
  free(scopes);
}

// dwarf_addrdie needs .debug_aranges, which clang does not write.
static bool find_unit(Dwarf_Addr address, Dwarf_Die *unit) {
  static Dwarf *dwarf;
  if (!dwarf && !(dwarf = dwarf_begin(open64("/proc/self/exe", O_RDONLY), DWARF_C_READ)))
    report_failure("cannot read the debug information: %s", dwarf_errmsg(-1));
  for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, NULL, unit, NULL) == 0;)
    if (dwarf_haspc(unit, address) > 0)
      return true;
  return false;
}

static struct names look_up(Dwarf_Addr address) {
  Dwarf_Die unit, *scopes = NULL;
  Dwarf_Line *line = find_unit(address, &unit) ? dwarf_getsrc_die(&unit, address) : NULL;
  int scope_count = line ? dwarf_getscopes(&unit, address, &scopes) : 0;
  if (scope_count <= 0)
    return (struct names){"(unknown)", ""};
  int number = 0, column = 0;
  dwarf_lineno(line, &number);
  dwarf_linecol(line, &column);
  const char *path = dwarf_linesrc(line, NULL, NULL);

  char *text = NULL, *source = column ? read_source(path, number) : NULL;
  size_t size = 0;
  FILE *out = open_memstream(&text, &size);
  if (source && (size_t)column <= strlen(source))
    print_field(out, expression_at(source, column), path, scopes, scope_count);
  else
    fputs("(unknown)", out);
  fputc('\0', out);
  print_place(out, scopes, path, number);
  fclose(out);
  free(scopes);
  return (struct names){text, text + strlen(text) + 1};
}

static int by_code(const void *first, const void *second) {
  const char *a = ((const struct known_code *)first)->code,
             *b = ((const struct known_code *)second)->code;
  return (a > b) - (a < b);
}

const struct names *names_at(const void *code) {
  static void *known;
  struct known_code **found = tfind(&(struct known_code){.code = code}, &known, by_code);
  if (!found) {
    struct known_code *entry = malloc(sizeof *entry);
    *entry = (struct known_code){code, look_up((Dwarf_Addr)code)};
    found = tsearch(entry, &known, by_code);
  }
  return &(*found)->names;
}
