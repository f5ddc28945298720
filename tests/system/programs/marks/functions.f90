! For tau_f90.sh: a module's procedures, and an external one.
module grid
contains
  subroutine refine(cells)
    cells = cells * 2
  end subroutine

  subroutine coarsen(cells)
    cells = cells / 2
  end subroutine
end module

subroutine output(cells)
  call TAU_START('writing')
  print '(f4.0)', cells
  call TAU_STOP('writing')
end subroutine

program functions
  use grid
  cells = 1
  do i = 1, 4
    call refine(cells)
  end do
  call coarsen(cells)
  call output(cells)
end program
