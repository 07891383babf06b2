// Does to a program's PTX what libomptarget would, with no GPU. Prints what became of each kernel,
// and writes the modules to module0.ptx, module1.ptx and so on.
#include "check.h"
#include "ptx/token.h"
#include "ptx/translate.h"
#include "tomte_link.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_KERNELS = 1000, MULTIPROCESSORS = 132 };

void tomte_link_fatal(const char *location, const char *format, ...) {
  (void)location, (void)format;
  abort();
}

// They are the strings in the file that start as PTX does.
static char *read_modules(const char *path, size_t *size) {
  int file = open(path, O_RDONLY);
  CHECK(file >= 0);
  size_t length = lseek(file, 0, SEEK_END);
  const char *bytes = mmap(NULL, length, PROT_READ, MAP_PRIVATE, file, 0);
  CHECK(bytes != MAP_FAILED);
  char *modules;
  FILE *out = open_memstream(&modules, size);
  for (const char *end, *at = bytes; (end = memchr(at, 0, bytes + length - at)); at = end + 1)
    if (ptx_starts(ptx_skip_blanks_and_comments(at), ".version "))
      fwrite(at, 1, end + 1 - at, out);
  CHECK(!fclose(out) && *size);
  return modules;
}

static void print_kernel(const struct ptx_kernel *kernel) {
  static const char *const shares[] = {
      [SHARE_LANES] = "lanes", [SHARE_SIMD] = "simd", [SHARE_ONE] = "warps"};
  if (kernel->form == FORM_GCC)
    printf("%s: gcc's, since %s; %zu KiB of stack\n", kernel->name, kernel->refusal,
           kernel->stack_bytes >> 10);
  else if (kernel->form == FORM_LOOP)
    printf("%s: %s, trips %s\n", kernel->name, shares[kernel->share],
           kernel->trips.is_known ? "known" : "unknown");
  else if (kernel->form == FORM_TEAMS)
    printf("%s: teams\n", kernel->name);
  else
    printf("%s: one %s\n", kernel->name, kernel->form == FORM_ONE_WARP ? "warp" : "thread");
}

int main(int argc, char **argv) {
  CHECK(argc == 2);
  size_t size;
  char *modules = read_modules(argv[1], &size);
  static struct ptx_kernel kernels[MOST_KERNELS];
  struct ptx_translation translation = {kernels, .multiprocessors = MULTIPROCESSORS};
  for (const char *unread = modules; (unread = strstr(unread, ".entry"));) {
    CHECK(translation.kernel_count < MOST_KERNELS);
    struct ptx_token name = ptx_read_name(&unread);
    kernels[translation.kernel_count++].name = strndup(name.text, name.length);
  }
  char *translated = ptx_translate(modules, &size, &translation);
  for (size_t index = 0; index < translation.kernel_count; index++)
    print_kernel(&kernels[index]);
  int number = 0;
  for (const char *module = translated; module < translated + size; module += strlen(module) + 1) {
    char path[32];
    snprintf(path, sizeof path, "module%d.ptx", number++);
    FILE *file = fopen(path, "w");
    CHECK(file && fputs(module, file) >= 0 && !fclose(file));
  }
  free(translated);
  free(modules);
}
