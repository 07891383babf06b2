#include "os/environment.h"

#include "os/loaded_objects.h"

char ***environment_variable(void) {
  loaded_object first = loaded_objects_first();
  char ***copy = loaded_object_symbol(&first, "__environ");
  return copy ? copy : &__environ;
}
