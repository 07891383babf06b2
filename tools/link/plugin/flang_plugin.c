// From release 23 on, flang's driver looks for no other front end than itself. So the front end is
// given this plugin, which replaces it with the stand-in of tools/link/flang.h as soon as it loads.
#include "link/system.h"

#include <libgen.h>
#include <string.h>

// glibc passes a constructor the program's arguments.
__attribute__((constructor)) static void become_stand_in(int count, char **arguments) {
  struct words command = {0};
  char *own_file = NULL;
  for (int index = 0; index < count; index++)
    if (strcmp(arguments[index], "-load") == 0 && index + 1 < count &&
        strstr(arguments[index + 1], "/" PLUGIN_NAME))
      own_file = arguments[++index];
    else
      *APPEND(&command) = arguments[index];
  if (!own_file)
    give_up(PLUGIN_NAME " is for flang to load, through Tomte's configuration file");
  become_tool(new_text("%s/bin/flang", dirname(own_file)), &command);
}
