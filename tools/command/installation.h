// Where Tomte's files are. They are found from the command's own path, so the tree can move.
#pragma once

const char *installation_library_folder(void);
// The path of a file in that folder, which the caller frees.
char *installation_file(const char *name);
