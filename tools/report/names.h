// Short names for the symbols of C, C++ and Fortran functions.
#pragma once

struct function_name {
  char *text; // "native::add_kernel", with no parameters or template arguments; the caller frees it
  int line;   // of a kernel that clang or flang made, or 0
  int part;   // for a construct that the compiler moved out of the function, a number from 1, or 0
};

struct function_name name_of_function(const char *symbol);
