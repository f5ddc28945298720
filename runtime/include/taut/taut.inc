! Interfaces of Taut's marks, for fixed and free form: include 'taut.inc'
! They are optional, and let the compiler check the arguments.
      interface
        subroutine taut_begin(name)
          character(*), intent(in) :: name
        end subroutine
        subroutine taut_end(name)
          character(*), intent(in) :: name
        end subroutine
        subroutine taut_phase_begin(name)
          character(*), intent(in) :: name
        end subroutine
        subroutine taut_dynamic_phase_begin(name)
          character(*), intent(in) :: name
        end subroutine
        subroutine taut_phase_end(name)
          character(*), intent(in) :: name
        end subroutine
        subroutine taut_region(new, name)
          integer(4), intent(out) :: new
          character(*), intent(in) :: name
        end subroutine
        subroutine taut_phase(new, name)
          integer(4), intent(out) :: new
          character(*), intent(in) :: name
        end subroutine
        subroutine taut_counter(new, name)
          integer(4), intent(out) :: new
          character(*), intent(in) :: name
        end subroutine
        subroutine taut_enter(handle)
          integer(4), intent(in) :: handle
        end subroutine
        subroutine taut_leave(handle)
          integer(4), intent(in) :: handle
        end subroutine
        subroutine taut_parameter(name, number)
          character(*), intent(in) :: name
          integer(4), intent(in) :: number
        end subroutine
        subroutine taut_record(handle, reading)
          integer(4), intent(in) :: handle
          real(8), intent(in) :: reading
        end subroutine
        subroutine taut_value(name, reading)
          character(*), intent(in) :: name
          real(8), intent(in) :: reading
        end subroutine
        subroutine taut_metadata(name, text)
          character(*), intent(in) :: name
          character(*), intent(in) :: text
        end subroutine
        subroutine taut_set_category(name)
          character(*), intent(in) :: name
        end subroutine
      end interface
