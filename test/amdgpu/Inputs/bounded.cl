// More of kernels.c. Plain C has no way to bound a kernel's work-group.

__attribute__((amdgpu_flat_work_group_size(1, 384))) kernel void
bounded(global void *environment, global long *data, long index) {
  volatile local long tile[2500];
  tile[index] = index;
  *data = tile[*data];
}

__attribute__((amdgpu_flat_work_group_size(1, 256))) kernel void
many_registers(global void *environment, global long *data, long value) {
  __asm__ volatile("" ::: "v127");
}
