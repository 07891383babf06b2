#include "support/debug_info.h"

#include "support/table.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>

struct opened {
  Dwfl *session;
  Dwfl_Module *file; // NULL if it cannot be read
};

static Dwfl_Module *open_file(const struct module *module) {
  static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_build_id_find_elf,
                                           .find_debuginfo = dwfl_standard_find_debuginfo};
  static struct table files;
  struct key key = {table_hash_text(module->path), module->begin, module->end};
  struct opened *opened = table_get_or_make(&files, key, sizeof *opened);
  if (!opened->session && (opened->session = dwfl_begin(&callbacks))) {
    opened->file =
        dwfl_report_elf(opened->session, module->path, module->path, -1, module->bias, true);
    dwfl_report_end(opened->session, NULL, NULL);
  }
  return opened->file;
}

// Code that the compiler has made up is on line 0, as is clang's call that submits a target task.
// It belongs to the line before it.
static Dwarf_Line *line_at(Dwarf_Die *unit, Dwarf_Addr address) {
  Dwarf_Line *line;
  for (int number; (line = dwarf_getsrc_die(unit, address)); address--)
    if (dwarf_lineno(line, &number) != 0 || number > 0 || dwarf_lineaddr(line, &address) != 0)
      break;
  return line;
}

// dwfl_module_getsrc needs .debug_aranges, which clang does not write.
static void find_line(Dwfl_Module *file, uintptr_t address, struct debug_info *info) {
  Dwarf_Addr bias = 0;
  Dwarf_Die *unit = NULL;
  do
    unit = dwfl_module_nextcu(file, unit, &bias);
  while (unit && dwarf_haspc(unit, address - bias) <= 0);
  Dwarf_Line *line = unit ? line_at(unit, address - bias) : NULL;
  if (!line)
    return;
  dwarf_lineno(line, &info->line);
  Dwarf_Attribute attribute;
  info->directory = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
  info->file = dwarf_linesrc(line, NULL, NULL);
}

struct debug_info debug_info_at(const struct module *module, uintptr_t address) {
  struct debug_info info = {0};
  Dwfl_Module *file = open_file(module);
  if (!file)
    return info;
  GElf_Off offset = 0;
  GElf_Sym symbol;
  const char *name = dwfl_module_addrinfo(file, address, &offset, &symbol, NULL, NULL, NULL);
  if (name && offset < symbol.st_size) {
    info.symbol = name;
    info.offset = offset;
  }
  find_line(file, address, &info);
  return info;
}
