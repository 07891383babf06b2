// Starts the user's program on Tomte. `command` is its name and arguments.
#pragma once

#include <stdbool.h>

// The program takes this process's place. `tool` is the name of an OMPT tool, or NULL.
_Noreturn void launch_in_place(char **command, const char *tool);

// Runs the program as a child, and returns its wait status. Signals that ask this process to end
// go to the child, so that what it has recorded can still be written.
int launch_and_wait(char **command, const char *tool);
// After launch_and_wait: calls the function in a child, and returns its wait status. A signal that
// asks this process to end stops the child, unless it is an echo of one that the program has had.
int launch_function(int (*function)(void *argument), void *argument);
// Whether the status says that the program could not be started.
bool launch_failed(int wait_status);
// Ends this process in the way that the child ended.
_Noreturn void launch_pass_on(int wait_status);
