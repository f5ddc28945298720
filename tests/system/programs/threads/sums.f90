! A worksharing loop, a reduction and a lock, in Fortran.
program sums
    use omp_lib
    implicit none
    integer(omp_lock_kind) :: lock
    integer :: i, total, visits

    total = 0
    visits = 0
    call omp_init_lock(lock)
    !$omp parallel num_threads(3)
    !$omp do reduction(+:total) schedule(dynamic)
    do i = 1, 100
        total = total + i
    end do
    call omp_set_lock(lock)
    visits = visits + 1
    call omp_unset_lock(lock)
    !$omp end parallel
    if (total /= 5050 .or. visits /= 3) error stop
    print '(a)', 'done'
end program
