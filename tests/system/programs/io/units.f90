! Fortran's I/O and ALLOCATE.
program units
    implicit none
    real(8), pointer :: lost(:)
    real(8), allocatable :: field(:)
    integer :: unit, i

    allocate (lost(500))
    allocate (field(1000))
    field = 1
    lost = 2
    open (newunit=unit, file='unformatted', access='stream')
    write (unit) field
    close (unit)
    open (newunit=unit, file='unformatted', access='stream')
    read (unit) lost
    close (unit)
    open (newunit=unit, file='formatted')
    do i = 1, 2000
        write (unit, '(i9)') i
    end do
    close (unit)
    deallocate (field)
end program
