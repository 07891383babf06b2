#include "support/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

bool mapped_file_open(struct mapped_file *file, const char *path) {
  int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0)
    return false;
  file->bytes = fstat(descriptor, &file->status) == 0
                    ? mmap(NULL, file->status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0)
                    : MAP_FAILED;
  close(descriptor);
  return file->bytes != MAP_FAILED;
}

void mapped_file_close(struct mapped_file *file) {
  munmap((void *)file->bytes, file->status.st_size);
}
