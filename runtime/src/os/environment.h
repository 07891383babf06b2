// Makes `environ` the variable that getenv reads.
//
// A program that refers to it has the live copy. In a library opened with RTLD_DEEPBIND the name
// would bind to libc's own, which is then NULL.
#pragma once

char ***environment_variable(void);
#define environ (*environment_variable())
