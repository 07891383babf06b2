// Makes `environ` the variable that getenv reads. Every file that reads it must include this.
//
// A program that refers to it has the live copy. In a library opened with RTLD_DEEPBIND the name
// would bind to libc's own, which is then NULL.
#pragma once

#include <unistd.h> // its declaration must come before the macro

char ***environment_variable(void);
#define environ (*environment_variable())
