// The kernel may refuse to place or to discard pages. They still serve, and errno stays as it was.
// Sanitizers make mlock do nothing.
// UNSUPPORTED: sanitizer
#include "check.h"
#include "os/pages.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

// The machine seems to have two nodes that it lacks.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int open(const char *path, int flags, ...) {
  static const char nodes[] = "500-501\n";
  int ends[2];
  if (!strstr(path, "has_memory"))
    return openat(AT_FDCWD, path, flags);
  CHECK(!pipe(ends) && write(ends[1], nodes, strlen(nodes)) > 0 && !close(ends[1]));
  return ends[0];
}

int main(void) {
  size_t bytes = 2 * pages_size();
  CHECK(pages_have_several_nodes());
  errno = EDOM;
  char *pages = pages_map(bytes, PAGES_INTERLEAVED, true);
  CHECK(pages && errno == EDOM);
  pages[0] = 1;
  pages_discard(pages, bytes);
  CHECK(pages[0] == 1 && errno == EDOM);
  pages_unmap(pages, bytes);
}
