// The verb that prints the flags with which a compiler builds programs for Tomte.
#include "command/installation.h"
#include "command/verbs.h"
#include "support/basics.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

// As one word for the shell, which is what make hands the flags to.
static char *quoted(const char *text) {
  char *word = allocate(3 * strlen(text) + sizeof "''");
  char *end = *text ? word : stpcpy(word, "''");
  for (; *text; text++) {
    if (*text == '\n') {
      end = stpcpy(end, "'\n'");
      continue;
    }
    if (isascii(*text) && !isalnum(*text) && !strchr("%+,-./:=@_", *text))
      *end++ = '\\';
    *end++ = *text;
  }
  return word;
}

// The first line that a shell command prints, or NULL if it fails.
static char *first_line_of(const char *command) {
  // NOLINTNEXTLINE(bugprone-command-processor): $CC is shell text, as it is for make
  FILE *output = popen(command, "re");
  if (!output)
    give_up("cannot run %s: %m", command);
  char *text = NULL;
  size_t capacity = 0;
  bool has_text = getdelim(&text, &capacity, '\0', output) > 0;
  if (pclose(output) != 0 || !has_text) {
    free(text);
    return NULL;
  }
  text[strcspn(text, "\n")] = '\0';
  return text;
}

// As a shell command. It may have several words, as `ccache clang` does.
static const char *choose_compiler(char **words) {
  const char *usual = getenv("CC");
  if (!*words)
    return usual && *usual ? usual : "cc";
  char *command = quoted(*words);
  while (*++words)
    command = new_text("%s %s", command, quoted(*words));
  return command;
}

// The number that follows `label` in a compiler's answer to --version, or 0.
static long release_after(const char *version, const char *label) {
  const char *found = strstr(version, label);
  return found ? strtol(found + strlen(label), NULL, 10) : 0;
}

static char *installed_config(const char *family, long release) {
  char *path = installation_file(new_text("%s-%ld.cfg", family, release));
  return access(path, R_OK) == 0 ? path : NULL;
}

// Builds the GPU runtime for this clang in the user's cache. If the script fails, it says why.
static char *build_config(const char *compiler, long release) {
  char *clang = first_line_of(new_text("%s -print-prog-name=clang-%ld", compiler, release));
  return clang
             ? first_line_of(new_text(
                   "%s --cached %s", quoted(installation_file("gpu-runtime/build")), quoted(clang)))
             : NULL;
}

// NULL, after a note, for a clang or flang that cannot offload with Tomte.
static char *find_config(const char *compiler, const char *version) {
  long clang = release_after(version, "clang version ");
  long flang = release_after(version, "flang version ");
  if (!clang && !flang)
    return NULL;
  char *config = NULL;
  // AMD's compilers have offloading ABIs of their own.
  if (!strstr(version, "AMD "))
    config = flang ? installed_config("flang", flang)
                   : installed_config("clang", clang) ?: build_config(compiler, clang);
  if (!config)
    say("note: with %s, these flags serve only programs that do not offload", version);
  return config;
}

int verb_flags(const struct request *request) {
  if (access(installation_file("include/omp.h"), R_OK) != 0)
    give_up("this installation only runs programs; to build them, use the tarball or the .deb");
  const char *compiler = choose_compiler(request->command);
  const char *version = first_line_of(new_text("LC_ALL=C %s --version", compiler));
  if (!version)
    give_up("cannot learn the compiler's version: `%s --version` failed", compiler);
  const char *config = find_config(compiler, version);
  const char *lib = quoted(installation_library_folder());
  const char *modules = strstr(version, "GNU Fortran") ? "/gfortran"
                        : strstr(version, "flang")     ? "/flang"
                                                       : "";
  if (config)
    printf("--config=%s\n", quoted(config));
  else
    printf("-fopenmp -I%s/include%s -L%s -Wl,-rpath,%s\n", lib, modules, lib, lib);
  // Nothing is freed, as the verb is short.
  _Exit(fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_TOOL_FAILED);
}
