# A copy of libomptarget whose only device is the late one. The `late` suite puts this folder on
# LD_LIBRARY_PATH.
add_library(omptarget_late SHARED late_device.c late_memory.c late_queue.c)
tomte_configure_target(omptarget_late)
target_link_libraries(omptarget_late PRIVATE omptarget_common)
target_link_options(omptarget_late PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic)
set_target_properties(omptarget_late PROPERTIES OUTPUT_NAME omptarget)
