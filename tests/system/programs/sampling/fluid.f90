module fluid
  implicit none
  real(8), volatile :: level = 0
contains
  subroutine advect()
    integer :: i
    do i = 1, 20000000
      level = level + 1
    end do
  end subroutine
end module

subroutine diffuse()
  use fluid
  integer :: i
  do i = 1, 20000000
    level = level - 1
  end do
end subroutine

subroutine fortran_work() bind(c)
  use fluid
  call advect()
  call diffuse()
end subroutine
