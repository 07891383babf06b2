# The contents of omp_lib, in the commands of generate.cmake.

# Where the compilers differ, each keeps the values of its own module.
if(compiler STREQUAL "gfortran")
  fortran_constants(4 omp_lock_kind=4 omp_depend_kind=16 omp_invalid_device=-4
    omp_default_device=-5)
  fortran_constants(8 omp_default_mem_space=0 omp_atv_all=7)
else()
  fortran_constants(4 omp_lock_kind=8 omp_depend_kind=8 omp_invalid_device=-2)
  fortran_constants(8 omp_default_mem_space=99 omp_atv_all=19)
endif()

fortran_constants(4 openmp_version=202111 omp_initial_device=-1 omp_unassigned_thread=-2)
foreach(name integer logical sched proc_bind sync_hint lock_hint pause_resource control_tool
    control_tool_result alloctrait_key interop_fr interop_property interop_rc impex)
  fortran_constants(4 omp_${name}_kind=4)
endforeach()
foreach(name omp_nest_lock omp_event_handle omp_allocator_handle omp_memspace_handle
    omp_alloctrait_val omp_interop kmp_pointer kmp_size_t kmp_affinity_mask)
  fortran_constants(4 ${name}_kind=8)
endforeach()

fortran_enumeration(4 omp_sched_ 1 1 static dynamic guided auto)
fortran_constants(4 "omp_sched_monotonic=ibset(0_4,31)" omp_proc_bind_master=2)
fortran_enumeration(4 omp_proc_bind_ 0 1 false true primary close spread)
foreach(prefix omp_sync_hint_ omp_lock_hint_)
  fortran_enumeration(4 ${prefix} 0 1 none uncontended contended)
  fortran_enumeration(4 ${prefix} 4 4 nonspeculative speculative)
endforeach()
fortran_enumeration(4 omp_pause_ 1 1 soft hard stop_tool)
fortran_enumeration(4 omp_control_tool_ 1 1 start pause flush end)
fortran_enumeration(4 omp_control_tool_ -2 1 notool nocallback success ignored)
fortran_enumeration(4 omp_ 0 1 not_impex import export impex)

fortran_constants(8 omp_interop_none=0)
fortran_enumeration(4 omp_ifr_ 1 1 cuda cuda_driver opencl sycl hip level_zero hsa)
fortran_enumeration(4 omp_ipr_ -1 -1
  fr_id fr_name vendor vendor_name device_num platform device device_context targetsync)
fortran_enumeration(4 omp_irc_ 1 -1
  no_value success empty out_of_range type_int type_ptr type_str other)
fortran_constants(4 omp_ifr_last=7 omp_ipr_first=-9)

fortran_enumeration(8 omp_ 0 1 null_mem_space large_cap_mem_space const_mem_space
  high_bw_mem_space low_lat_mem_space)
fortran_enumeration(8 omp_ 0 1 null_allocator default_mem_alloc large_cap_mem_alloc const_mem_alloc
  high_bw_mem_alloc low_lat_mem_alloc cgroup_mem_alloc pteam_mem_alloc thread_mem_alloc)
fortran_enumeration(8 llvm_omp_target_ 100 1 host_mem_space shared_mem_space device_mem_space)
fortran_enumeration(8 llvm_omp_target_ 100 1 host_mem_alloc shared_mem_alloc device_mem_alloc)
fortran_constants(8 ompx_gnu_pinned_mem_alloc=200 ompx_gnu_managed_mem_alloc=201
  ompx_gnu_managed_mem_space=200 omp_atv_sequential=5)
fortran_enumeration(4 omp_atk_ 1 1 sync_hint alignment access pool_size fallback fb_data pinned
  partition pin_device preferred_device device_access target_access atomic_scope part_size)
fortran_enumeration(8 omp_atv_ -1 1 default false true)
fortran_enumeration(8 omp_atv_ 3 1 contended uncontended serialized private device thread pteam
  cgroup default_mem_fb null_fb abort_fb allocator_fb environment nearest blocked interleaved)
fortran_enumeration(8 omp_atv_ 20 1 single multiple memspace)
foreach(statement "type omp_alloctrait" "integer(4) :: key" "integer(8) :: value" "end type")
  fortran_statement(constants "${statement}")
endforeach()

# Teams, leagues and tasks.
fortran_queries(int omp_get_num_threads omp_get_max_threads omp_get_thread_num omp_get_thread_limit
  omp_get_supported_active_levels omp_get_max_active_levels omp_get_level omp_get_active_level
  omp_get_num_teams omp_get_team_num omp_get_max_teams omp_get_teams_thread_limit
  omp_get_max_task_priority)
fortran_queries(logical omp_in_parallel omp_get_dynamic omp_get_nested omp_get_cancellation
  omp_in_final omp_in_explicit_task omp_is_free_agent)
fortran_routine(void omp_set_num_threads WIDE int:num_threads)
fortran_routine(void omp_set_dynamic WIDE logical:dynamic_threads)
fortran_routine(void omp_set_nested WIDE logical:nested)
fortran_routine(void omp_set_max_active_levels WIDE int:max_levels)
fortran_routine(void omp_set_schedule WIDE omp_sched_kind:kind int:chunk_size)
fortran_routine(void omp_get_schedule WIDE
  "omp_sched_kind:kind:intent(out)" "int:chunk_size:intent(out)")
fortran_routine(int omp_get_ancestor_thread_num WIDE int:level)
fortran_routine(int omp_get_team_size WIDE int:level)
fortran_routine(void omp_set_num_teams WIDE int:num_teams)
fortran_routine(void omp_set_teams_thread_limit WIDE int:thread_limit)
fortran_routine(logical omp_ancestor_is_free_agent WIDE int:level)
fortran_routine(void omp_fulfill_event C_BINDING c_intptr_t:event)

# Affinity.
set(text_in "character(*):format:intent(in)")
set(text_out "character(*):buffer:intent(out)")
fortran_queries(int omp_get_num_procs omp_get_proc_bind omp_get_num_places omp_get_place_num
  omp_get_partition_num_places)
fortran_routine(int omp_get_place_num_procs WIDE int:place_num)
fortran_routine(void omp_get_place_proc_ids WIDE int:place_num "int:ids(*):intent(out)")
fortran_routine(void omp_get_partition_place_nums WIDE "int:place_nums(*):intent(out)")
fortran_routine(void omp_set_affinity_format BY_REFERENCE ${text_in})
fortran_routine(int omp_get_affinity_format BY_REFERENCE ${text_out})
fortran_routine(void omp_display_affinity BY_REFERENCE ${text_in})
fortran_routine(int omp_capture_affinity BY_REFERENCE ${text_out} ${text_in})

# Locks.
set(lock "omp_lock_kind:svar:intent(inout)")
set(nest_lock "omp_nest_lock_kind:nvar:intent(inout)")
foreach(sort lock nest_lock)
  string(REPLACE inout out new_lock ${${sort}})
  fortran_routine(void omp_init_${sort} ${new_lock})
  fortran_routine(void omp_init_${sort}_with_hint ${new_lock} omp_sync_hint_kind:hint)
  foreach(verb destroy set unset)
    fortran_routine(void omp_${verb}_${sort} ${${sort}})
  endforeach()
endforeach()
fortran_routine(logical omp_test_lock ${lock})
fortran_routine(int omp_test_nest_lock ${nest_lock})

# The process and its devices.
fortran_queries("real(8)" omp_get_wtime omp_get_wtick)
fortran_queries(int omp_get_default_device omp_get_num_devices omp_get_device_num
  omp_get_initial_device)
fortran_queries(logical omp_is_initial_device)
fortran_routine(void omp_set_default_device WIDE int:device_num)
fortran_routine(int omp_get_max_progress_width WIDE int:device_num)
fortran_routine(int omp_get_device_from_uid BY_REFERENCE "character(*):uid:intent(in)")
fortran_routine(int omp_pause_resource omp_pause_resource_kind:kind int:device_num)
fortran_routine(int omp_pause_resource_all omp_pause_resource_kind:kind)
fortran_routine(int omp_control_tool BY_REFERENCE omp_control_tool_kind:command int:modifier)
fortran_routine(void omp_display_env WIDE logical:verbose)

# Device memory.
set(device c_int:device_num)
set(devices c_int:dst_device_num c_int:src_device_num)
set(copy c_ptr:dst c_ptr:src c_size_t:length c_size_t:dst_offset c_size_t:src_offset ${devices})
set(rectangle volume dst_offsets src_offsets dst_dimensions src_dimensions)
list(TRANSFORM rectangle REPLACE "(.+)" "c_size_t:\\1(*):intent(in)")
set(rectangle c_ptr:dst c_ptr:src c_size_t:element_size c_int:num_dims ${rectangle} ${devices})
set(fill c_ptr:ptr c_int:val c_size_t:count ${device})
if(compiler STREQUAL "gfortran")
  set(dependences c_int:depobj_count "c_int128_t:depobj_list(*):optional")
else()
  set(dependences c_int:depobj_count "c_intptr_t:depobj_list(*):optional")
endif()
fortran_routine(c_ptr omp_target_alloc C_BINDING c_size_t:size ${device})
fortran_routine(void omp_target_free C_BINDING c_ptr:device_ptr ${device})
fortran_routine(c_int omp_target_is_present C_BINDING c_ptr:ptr ${device})
fortran_routine(c_int omp_target_is_accessible C_BINDING c_ptr:ptr c_size_t:size ${device})
fortran_routine(c_ptr omp_get_mapped_ptr C_BINDING c_ptr:ptr ${device})
fortran_routine(c_int omp_target_associate_ptr C_BINDING
  c_ptr:host_ptr c_ptr:device_ptr c_size_t:size c_size_t:device_offset ${device})
fortran_routine(c_int omp_target_disassociate_ptr C_BINDING c_ptr:ptr ${device})
fortran_routine(c_int omp_target_memcpy C_BINDING ${copy})
fortran_routine(c_int omp_target_memcpy_async C_BINDING ${copy} ${dependences})
fortran_routine(c_int omp_target_memcpy_rect C_BINDING ${rectangle})
fortran_routine(c_int omp_target_memcpy_rect_async C_BINDING ${rectangle} ${dependences})
fortran_routine(c_ptr omp_target_memset C_BINDING ${fill})
fortran_routine(c_ptr omp_target_memset_async C_BINDING ${fill} ${dependences})

# Interoperability. The routines that return strings do so in gfortran's way only.
set(property c_intptr_t:interop c_int:property_id)
set(ret_code "c_int:ret_code:optional,intent(out)")
fortran_routine(c_int omp_get_num_interop_properties C_BINDING c_intptr_t:interop)
fortran_routine(c_intptr_t omp_get_interop_int C_BINDING ${property} ${ret_code})
fortran_routine(c_ptr omp_get_interop_ptr C_BINDING ${property} ${ret_code})
if(compiler STREQUAL "gfortran")
  set(text "character(:),pointer")
  list(TRANSFORM property APPEND :value)
  fortran_routine(${text} omp_get_interop_str ${property} ${ret_code})
  fortran_routine(${text} omp_get_interop_name ${property})
  fortran_routine(${text} omp_get_interop_type_desc ${property})
  fortran_routine(${text} omp_get_interop_rc_desc c_intptr_t:interop:value c_int:ret_code:value)
  fortran_routine(${text} omp_get_uid_from_device WIDE int:device_num:value)
endif()

# Allocators.
set(allocator c_intptr_t:allocator)
set(space omp_memspace_handle_kind:memspace)
fortran_routine(omp_allocator_handle_kind omp_init_allocator BY_REFERENCE WIDE
  ${space} int:ntraits "omp_alloctrait:traits(*):intent(in)")
fortran_routine(void omp_destroy_allocator omp_allocator_handle_kind:allocator)
fortran_routine(void omp_set_default_allocator omp_allocator_handle_kind:allocator)
fortran_queries(omp_allocator_handle_kind omp_get_default_allocator)
fortran_routine(c_ptr omp_alloc C_BINDING c_size_t:size ${allocator})
fortran_routine(c_ptr omp_aligned_alloc C_BINDING c_size_t:alignment c_size_t:size ${allocator})
fortran_routine(c_ptr omp_calloc C_BINDING c_size_t:nmemb c_size_t:size ${allocator})
fortran_routine(c_ptr omp_aligned_calloc C_BINDING
  c_size_t:alignment c_size_t:nmemb c_size_t:size ${allocator})
fortran_routine(c_ptr omp_realloc C_BINDING
  c_ptr:ptr c_size_t:size ${allocator} c_intptr_t:free_allocator)
fortran_routine(void omp_free C_BINDING c_ptr:ptr ${allocator})
foreach(thing memspace allocator)
  set(handle omp_${thing}_handle_kind)
  foreach(host "" _and_host)
    fortran_routine(${handle} omp_get_device${host}_${thing} int:dev ${space})
    fortran_routine(${handle} omp_get_devices${host}_${thing}
      int:ndevs "int:devs(*):intent(in)" ${space})
  endforeach()
  fortran_routine(${handle} omp_get_devices_all_${thing} ${space})
endforeach()
fortran_routine(int omp_get_memspace_num_resources ${space})
fortran_routine(c_size_t omp_get_memspace_pagesize ${space})
fortran_routine(omp_memspace_handle_kind omp_get_submemspace
  ${space} int:num_resources "int:resources(*):intent(in)")

# Intel's extensions.
set(mask "kmp_affinity_mask_kind:mask:intent(inout)")
fortran_queries(int kmp_get_stacksize kmp_get_blocktime kmp_get_library kmp_get_affinity_max_proc)
fortran_queries(kmp_size_t_kind kmp_get_stacksize_s)
fortran_queries(void kmp_set_library_serial kmp_set_library_turnaround kmp_set_library_throughput
  kmp_set_warnings_on kmp_set_warnings_off)
fortran_routine(void kmp_set_stacksize int:size)
fortran_routine(void kmp_set_stacksize_s kmp_size_t_kind:size)
fortran_routine(void kmp_set_blocktime int:msec)
fortran_routine(void kmp_set_library int:libnum)
fortran_routine(void kmp_set_disp_num_buffers int:num)
fortran_routine(void kmp_set_defaults BY_REFERENCE "character(*):string:intent(in)")
fortran_routine(void kmp_create_affinity_mask ${mask})
fortran_routine(void kmp_destroy_affinity_mask ${mask})
fortran_routine(int kmp_set_affinity ${mask})
fortran_routine(int kmp_get_affinity ${mask})
foreach(verb set unset get)
  fortran_routine(int kmp_${verb}_affinity_mask_proc int:proc ${mask})
endforeach()
fortran_routine(kmp_pointer_kind kmp_malloc kmp_size_t_kind:size)
fortran_routine(kmp_pointer_kind kmp_aligned_malloc kmp_size_t_kind:size kmp_size_t_kind:alignment)
fortran_routine(kmp_pointer_kind kmp_calloc kmp_size_t_kind:nelem kmp_size_t_kind:elsize)
fortran_routine(kmp_pointer_kind kmp_realloc kmp_pointer_kind:ptr kmp_size_t_kind:size)
fortran_routine(void kmp_free kmp_pointer_kind:ptr)
