// Whether anything else in the process may use the CUDA driver.
//
// Code that does so links libcuda or opens it, and either way has its name among its constants.
// That holds for CUDA's runtime, shared or static, and so for all that is built on it, and for MPI
// libraries that know of GPUs. So the loaded files are searched for the name.
#pragma once

#include <stdbool.h>

// Once true, it stays so. It searches only if a file has been loaded since the last call.
bool cuda_may_have_other_users(void);
