! The routines through our module, with both default integer sizes, and through the compiler's own.
! RUN: %compile %if clang %{ -fopenmp-version=52 %}
! RUN: env OMP_PLACES=threads %run
! RUN: %compile %if clang %{ -fopenmp-version=52 %} -fdefault-integer-8
! RUN: env OMP_PLACES=threads %run
! RUN: %if gcc %{ gfortran %} %else %{ flang-22 -fopenmp-version=52 -L%lib %} -fopenmp %s -o %t
! RUN: env OMP_PLACES=threads LD_LIBRARY_PATH=%lib %run
program routines
  use omp_lib
  use iso_c_binding
  implicit none

  call teams
  call locks
  call places
  call strings
  call memory
  call events

contains

  subroutine teams
    integer :: total, chunk
    integer(omp_sched_kind) :: kind
    call omp_set_num_threads(3)
    call omp_set_dynamic(.false.)
    call omp_set_max_active_levels(2)
    if (omp_get_max_active_levels() /= 2 .or. omp_in_parallel()) error stop 1
    call omp_set_schedule(omp_sched_guided, 7)
    call omp_get_schedule(kind, chunk)
    if (kind /= omp_sched_guided .or. chunk /= 7) error stop 2
    total = 0
    !$omp parallel reduction(+:total)
    if (.not. omp_in_parallel() .or. omp_get_team_size(1) /= 3) error stop 3
    if (omp_get_ancestor_thread_num(1) /= omp_get_thread_num()) error stop 4
    total = total + omp_get_thread_num()
    !$omp end parallel
    if (total /= 3 .or. omp_get_wtime() <= 0 .or. .not. omp_is_initial_device()) error stop 5
    if (omp_pause_resource_all(omp_pause_soft) /= 0) error stop 6
  end subroutine

  subroutine locks
    integer(omp_lock_kind) :: simple(2)
    integer(omp_nest_lock_kind) :: nest(2)
    simple(2) = 77
    nest(2) = 77
    call omp_init_lock(simple(1))
    call omp_init_nest_lock(nest(1))
    call omp_set_lock(simple(1))
    call omp_set_nest_lock(nest(1))
    if (omp_test_lock(simple(1))) error stop 10
    if (omp_test_nest_lock(nest(1)) /= 2) error stop 11
    call omp_unset_lock(simple(1))
    call omp_unset_nest_lock(nest(1))
    call omp_unset_nest_lock(nest(1))
    call omp_destroy_lock(simple(1))
    call omp_destroy_nest_lock(nest(1))
    if (simple(2) /= 77 .or. nest(2) /= 77) error stop 12
  end subroutine

  subroutine places
    integer :: numbers(8192), ids(2), last
    last = omp_get_partition_num_places()
    call omp_get_partition_place_nums(numbers)
    if (last /= omp_get_num_procs() .or. numbers(last) /= last - 1) error stop 20
    ids = -1
    call omp_get_place_proc_ids(last - 1, ids)
    if (omp_get_place_num_procs(0) /= 1 .or. ids(1) < 0 .or. ids(2) /= -1) error stop 21
  end subroutine

  subroutine strings
    character(12) :: long
    character(3) :: short
    call omp_set_affinity_format('level %L')
    if (omp_get_affinity_format(long) /= 8 .or. long /= 'level %L') error stop 30
    if (omp_capture_affinity(long, '') /= 7 .or. long /= 'level 0') error stop 31
    if (omp_capture_affinity(short, '%0.5N') /= 5 .or. short /= '000') error stop 32
  end subroutine

  subroutine memory
    integer(omp_allocator_handle_kind) :: allocator
    type(c_ptr) :: block
    allocator = omp_init_allocator(omp_default_mem_space, 1, [omp_alloctrait(omp_atk_alignment, 1024)])
    call omp_set_default_allocator(allocator)
    if (omp_get_default_allocator() /= allocator) error stop 40
    block = omp_alloc(8_c_size_t, omp_null_allocator)
    if (.not. c_associated(block) .or. mod(transfer(block, 0_c_intptr_t), 1024_c_intptr_t) /= 0) error stop 41
    call omp_free(block, allocator)
    call omp_set_default_allocator(omp_default_mem_alloc)
    call omp_destroy_allocator(allocator)
  end subroutine

  subroutine events
    integer(omp_event_handle_kind) :: event
    logical :: ran
    ran = .false.
    !$omp parallel
    !$omp single
    !$omp task detach(event) shared(ran)
    ran = .true.
    !$omp end task
    call omp_fulfill_event(event)
    !$omp end single
    !$omp end parallel
    if (.not. ran) error stop 50
  end subroutine
end program
