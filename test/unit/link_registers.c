// The link step asks for more teams only where ptxas then spills just what it has given up.
// RUN: %compile -I%root/tools %root/tools/{link/{registers,ptx},support/basics}.c \
// RUN:   %root/offload/{src/ptx/token,plugins/{elf_image,cuda/records}}.c
// RUN: %run
#include "check.h"
#include "link/registers.h"

static struct {
  int registers, spilled_bytes;
} unlimited, limited, for_nine_teams;

const char *assembly_report(char *ptxas, const struct assembly *assembly, const char *ptx) {
  (void)ptxas, (void)assembly;
  __auto_type usage = strstr(ptx, ".minnctapersm") ? &limited : &unlimited;
  if (strstr(ptx, ".minnctapersm 9"))
    usage = &for_nine_teams;
  return new_text("ptxas info    : Compiling entry function 'kernel' for 'sm_90'\n"
                  "    8 bytes stack frame, %d bytes spill stores, 0 bytes spill loads\n"
                  "ptxas info    : Used %d registers, used 0 barriers\n",
                  usage->spilled_bytes, usage->registers);
}

static const char *code = "ret;";

static long teams_asked_for(const char *bounds, int before, int after, int spilled_bytes) {
  unlimited.registers = before, limited.registers = after, limited.spilled_bytes = spilled_bytes;
  char *ptx = registers_limit(NULL, NULL, new_text(".entry kernel()\n%s\n{ %s }", bounds, code));
  return ptx ? strtol(strstr(ptx, ".minnctapersm") + strlen(".minnctapersm"), NULL, 10) : 0;
}

int main(void) {
  CHECK_EQUAL(teams_asked_for(".maxntid 128", 160, 128, 96), 4);
  CHECK_EQUAL(teams_asked_for(".maxntid 256, 1, 1", 160, 128, 160), 2);
  CHECK_EQUAL(teams_asked_for(".maxntid 128", 160, 128, 92), 0);
  CHECK_EQUAL(teams_asked_for(".maxntid 128", 160, 128, 164), 0);
  CHECK_EQUAL(teams_asked_for(".maxntid 128", 72, 64, 32), 8);
  CHECK_EQUAL(teams_asked_for(".maxntid 128", 64, 56, 32), 0);
  CHECK_EQUAL(teams_asked_for(".maxntid 128 .maxnreg 200", 160, 128, 128), 0);
  CHECK_EQUAL(teams_asked_for("", 160, 128, 128), 0);
  for_nine_teams.registers = 56, for_nine_teams.spilled_bytes = 64;
  CHECK_EQUAL(teams_asked_for(".maxntid 128", 72, 64, 0), 9);
  CHECK_EQUAL(teams_asked_for(".maxntid 128", 72, 64, 32), 8);
  code = "ret; $L__unaligned: ret;";
  CHECK_EQUAL(teams_asked_for(".maxntid 128", 160, 128, 320), 4);
  CHECK_EQUAL(teams_asked_for(".maxntid 128", 160, 128, 324), 0);
  unlimited.spilled_bytes = 4;
  CHECK_EQUAL(teams_asked_for(".maxntid 128", 160, 128, 128), 0);
  _Exit(EXIT_SUCCESS); // the link step frees nothing
}
