! Taut's calls and TAU's, with names that are padded with blanks.
program annotated
  implicit none
  include 'taut.inc'
  integer, save :: timer(2) = 0, event(2) = 0, grouped(2) = 0
  integer :: kernel, i
  character(32) :: padded = 'padded'

  call TAU_PROFILE_INIT()
  call TAU_PROFILE_SET_NODE(0)
  call taut_region(kernel, 'kernel')
  call taut_metadata('language', 'Fortran  ')
  do i = 1, 3
    call TAU_PROFILE_TIMER(timer, 'SWEEP [{sweep.f90} {12,3}-{40,9}]')
    call TAU_PROFILE_START(timer)
    call TAU_DYNAMIC_PHASE_START(i, 'iteration')
    call taut_begin(padded)
    call taut_parameter('n', 5)
    call taut_enter(kernel)
    call taut_leave(kernel)
    call TAU_STOP('padded')
    call TAU_DYNAMIC_PHASE_STOP(i, 'iteration')
    call TAU_REGISTER_EVENT(event, 'energy')
    call TAU_EVENT(event, 1.5d0 * i)
    call TAU_PROFILE_STOP(timer)
  end do
  call TAU_PROFILE_TIMER_GROUP(grouped, 'grouped', 16)
  call TAU_PROFILE_START(grouped)
  call TAU_PURE_START('pure')
  call TAU_ALLOC(kernel, 30, 4, 'annotated.f90, var=kernel')
  call TAU_PURE_STOP('pure')
  call TAU_PROFILE_STOP(grouped)
  print '(a)', 'done'
end program
