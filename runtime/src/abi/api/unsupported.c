// What libgomp has beyond OpenMP. Its names lead here, so that a library which uses OpenACC on
// only some paths still loads.
#include "base/compiler.h"
#include "base/message.h"

#include <stddef.h>

EXPORT _Noreturn void unsupported_openacc(void) {
  message_fatal(NULL,
                "this program uses OpenACC, which Tomte does not provide; run it on GCC's libgomp");
}

EXPORT _Noreturn void unsupported_plugin(void) {
  message_fatal(NULL, "a device plugin of GCC's libgomp was called, and Tomte cannot run those");
}
