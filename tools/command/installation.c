#include "command/installation.h"

#include "support/basics.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

const char *installation_library_folder(void) {
  static const char *folder;
  if (!folder) {
    char *command = realpath("/proc/self/exe", NULL);
    if (!command)
      give_up("cannot find this command's own path: %s", strerror(errno));
    folder = new_text("%s/" TOMTE_LIB_DIR, dirname(dirname(command)));
    free(command);
  }
  return folder;
}

char *installation_file(const char *name) {
  return new_text("%s/%s", installation_library_folder(), name);
}
